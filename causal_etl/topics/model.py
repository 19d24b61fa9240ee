"""A fitted model: its live topics, their coherence, and a topic for any text."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from math import log
from random import Random
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from causal_etl.records import Topic

SpanTopic = tuple[int, float] | None
"""A text's likeliest topic and its probability; None when the model knows none of its words."""

Documents = Sequence[Sequence[str]]

_SAMPLE = 3000
_TOP_WORDS = 10


class TopicModel:
    """The topics that lead at least one document, numbered from the largest."""

    def __init__(self, vocabulary: list[str], distributions: NDArray[np.float64], documents: Documents) -> None:
        self._index = {word: number for number, word in enumerate(vocabulary)}
        self._log_beta = np.log(distributions).T
        leads = Counter(topic[0] for topic in self.assign(documents) if topic).most_common()
        self._log_beta = self._log_beta[:, [topic for topic, _ in leads]]
        holders = _holders(documents)
        self.topics = []
        for number, (topic, led) in enumerate(leads):
            words = tuple(vocabulary[word] for word in np.argsort(-distributions[topic], kind="stable")[:_TOP_WORDS])
            coherence = npmi([holders[word] for word in words], len(documents))
            self.topics.append(Topic(number, round(led / len(documents), 4), words, round(coherence, 4)))

    def assign(self, documents: Documents) -> list[SpanTopic]:
        """Sentences and spans are short, so each is taken to come from one topic."""
        return [self._assign([self._index[word] for word in words if word in self._index]) for words in documents]

    def _assign(self, words: list[int]) -> SpanTopic:
        if not words:
            return None
        likelihood = self._log_beta[words].sum(axis=0)
        best = int(likelihood.argmax())
        return best, round(float(1 / np.exp(likelihood - likelihood[best]).sum()), 4)


def fit_topics(documents: Documents, seed: int = 0) -> TopicModel | None:
    """The result does not depend on the documents' order. Copies count once, and a large corpus is sampled."""
    distinct = sorted({tuple(document) for document in documents})
    sample = Random(seed).sample(distinct, min(len(distinct), _SAMPLE))
    frequency = Counter(word for document in sample for word in set(document))
    pruned = ([word for word in document if frequency[word] > 1] for document in sample)
    if not (kept := [document for document in pruned if document]):
        return None
    from causal_etl.topics.hdp import fit_hdp  # gensim takes a second to import, and thin windows never need it

    return TopicModel(*fit_hdp(kept, seed), kept)


def npmi(holders: Sequence[set[int]], total: int) -> float:
    """Mean normalised pointwise mutual information of words, each given as the set of documents that hold it."""

    def of(a: set[int], b: set[int]) -> float:
        both = len(a & b) / total
        if both in (0, 1):
            return 2 * both - 1
        return log(both * total * total / (len(a) * len(b))) / -log(both)

    return fmean([of(a, b) for a, b in combinations(holders, 2)] or [0.0])


def _holders(documents: Documents) -> dict[str, set[int]]:
    holders: dict[str, set[int]] = {}
    for number, document in enumerate(documents):
        for word in document:
            holders.setdefault(word, set()).add(number)
    return holders
