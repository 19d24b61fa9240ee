"""A fitted model: its live topics, their coherence, and a topic for any text."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from math import log
from random import Random
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from causal_etl.records import SpanTopic, Topic

Documents = Sequence[Sequence[str]]

_SAMPLE = 2000
_TOP_WORDS = 10
_LIFT = 0.35


class TopicModel:
    """The topics that lead at least one document, numbered from the largest."""

    def __init__(self, vocabulary: list[str], distributions: NDArray[np.float64], documents: Documents) -> None:
        self._index = {word: number for number, word in enumerate(vocabulary)}
        self._log_beta = np.log(distributions).T
        leads = Counter(topic[0] for topic in self.assign(documents) if topic).most_common()
        self._log_beta = self._log_beta[:, [topic for topic, _ in leads]]
        holders = _holders(documents)
        # A word that every topic has describes none, so words rank by relevance: probability, tempered by lift.
        overall = np.array([len(holders[word]) for word in vocabulary])
        telling = distributions / overall**_LIFT
        self.topics = []
        for number, (topic, led) in enumerate(leads):
            words = tuple(vocabulary[word] for word in np.argsort(-telling[topic], kind="stable")[:_TOP_WORDS])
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
    """None if no two documents share a word."""
    if not (kept := training_sample(documents, seed)):
        return None
    from causal_etl.topics.hdp import fit_hdp  # gensim takes a second to import, and thin windows never need it

    return TopicModel(*fit_hdp(kept, seed), kept)


def training_sample(documents: Documents, seed: int) -> list[list[str]]:
    """A sample that does not depend on the documents' order, without the words that only one of them has.

    A copied document counts once, and so does a repeated word: one text that harps on a name is no topic.
    """
    distinct = sorted({tuple(dict.fromkeys(document)) for document in documents})
    sample = Random(seed).sample(distinct, min(len(distinct), _SAMPLE))
    frequency = Counter(word for document in sample for word in document)
    pruned = ([word for word in document if frequency[word] > 1] for document in sample)
    return [document for document in pruned if document]


def npmi(holders: Sequence[set[int]], total: int) -> float:
    """Mean normalised pointwise mutual information of words, each given as the set of documents that hold it."""

    def of(a: set[int], b: set[int]) -> float:
        both = len(a & b) / total + 1e-12  # the smoothing of gensim's c_npmi
        return log(both * total * total / (len(a) * len(b))) / -log(both)

    return fmean([of(a, b) for a, b in combinations(holders, 2)] or [0.0])


def _holders(documents: Documents) -> dict[str, set[int]]:
    holders: dict[str, set[int]] = {}
    for number, document in enumerate(documents):
        for word in document:
            holders.setdefault(word, set()).add(number)
    return holders
