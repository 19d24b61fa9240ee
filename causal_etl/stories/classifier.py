"""Naive Bayes on a description's last words: the headline paper's equations 1 to 14."""

from collections import Counter
from collections.abc import Collection, Container, Sequence
from math import exp, log

from msgspec import Struct

from causal_etl.text import Word, fold

TAIL = 3  # L
ALPHA = 2  # α
CLUES = 200  # I
SPLITTING_CLUES = 10

Words = Sequence[Word]


def spelling(word: Word) -> str:
    """The paper's clue words are inflected forms, such as 受け."""
    return fold(word.surface)


def clue_scores(causes: Collection[Words], others: Collection[Words], tail: int = TAIL) -> dict[str, float]:
    """Equations 1 and 2: the share of the tails holding a word that are causes', drawn towards the share of causes."""
    in_causes, in_others = (
        Counter(word for words in descriptions for word in set(map(spelling, words[-tail:])))
        for descriptions in (causes, others)
    )
    damping = (len(causes) + len(others)) / len(causes)
    return {w: (in_causes[w] + 1) / (in_causes[w] + in_others[w] + damping) for w in in_causes | in_others}


def best_clues(scores: dict[str, float], count: int) -> list[str]:
    return sorted(scores, key=lambda word: (-scores[word], word))[:count]


def replaced(words: Words, clues: Container[str]) -> list[str]:
    """Equations 3, 4 and 12: the tail, with a part of speech for each word that is no clue."""
    return [clue if (clue := spelling(word)) in clues else f"<{word.pos}>" for word in words[-TAIL:]]


class Multinomial(Struct, frozen=True):
    """One class's p(l) and p(w|l). `unseen` is p(w|l) for a word that the class never had."""

    prior: float
    words: dict[str, float]
    unseen: float

    @classmethod
    def fit(cls, tails: Collection[list[str]], all_tails: int, vocabulary: int) -> "Multinomial":
        """Equations 8 and 9. The paper misprints 8: its denominator must count every word of this class."""
        counts = Counter(word for tail in tails for word in tail)
        total = counts.total() + vocabulary * (ALPHA - 1)
        return cls(
            prior=(len(tails) + ALPHA - 1) / (all_tails + 2 * (ALPHA - 1)),
            words={word: (count + ALPHA - 1) / total for word, count in sorted(counts.items())},
            unseen=(ALPHA - 1) / total,
        )

    def log_q(self, tail: list[str]) -> float:
        """Equation 11."""
        return log(self.prior) + sum(log(self.words.get(word, self.unseen)) for word in tail)


class Classifier(Struct, frozen=True):
    clues: dict[str, float]
    """The clue words with their scores, best first."""
    cause: Multinomial
    other: Multinomial

    @classmethod
    def train(cls, causes: Collection[Words], others: Collection[Words], clue_count: int = CLUES) -> "Classifier":
        scores = clue_scores(causes, others)
        clues = {word: scores[word] for word in best_clues(scores, clue_count)}
        classes = [[replaced(words, clues) for words in descriptions] for descriptions in (causes, others)]
        vocabulary = {word for tails in classes for tail in tails for word in tail}
        return cls(clues, *(Multinomial.fit(tails, len(causes) + len(others), len(vocabulary)) for tails in classes))

    def p_score(self, words: Words) -> float:
        """Equation 10: the probability that a description is a cause."""
        tail = replaced(words, self.clues)
        q_cause, q_other = exp(self.cause.log_q(tail)), exp(self.other.log_q(tail))
        return q_cause / (q_cause + q_other)
