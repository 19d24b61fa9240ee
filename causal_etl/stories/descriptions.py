"""Cut a body into the descriptions that the headline paper classifies."""

from collections.abc import Container, Iterator
from itertools import groupby, islice

from causal_etl.stories.classifier import SPLITTING_CLUES, TAIL, Classifier, Words, spelling
from causal_etl.stories.records import Description, Passage
from causal_etl.text import Sentence, Word

SHORTEST = 5
_UNSPLIT = 2  # a clue this near the punctuation already lies in the clause's tail


def clauses(words: Words) -> Iterator[tuple[int, int]]:
    """The first word and the stop of each stretch between punctuation."""
    first = 0
    for punctuation, run in groupby(words, _is_punctuation):
        stop = first + len(list(run))
        if not punctuation:
            yield first, stop
        first = stop


def _is_punctuation(word: Word) -> bool:
    return word.pos2 in ("読点", "句点") or word.pos == "空白"


def description_bounds(words: Words, clues: Container[str]) -> Iterator[tuple[int, int]]:
    """Each clause, and each of its beginnings that ends at a clue word, if it has more than four words."""
    for first, stop in clauses(words):
        yield from (
            (first, at + 1) for at in range(first + SHORTEST - 1, stop - _UNSPLIT) if spelling(words[at]) in clues
        )
        if stop - first >= SHORTEST:
            yield first, stop


def passages(sentences: list[Sentence], classifier: Classifier) -> list[Passage]:
    """The sentences that have descriptions, each with its p-score."""
    clues = set(islice(classifier.clues, SPLITTING_CLUES))
    return [
        Passage(sentence.start, sentence.text, [_describe(sentence, first, stop, classifier) for first, stop in bounds])
        for sentence in sentences
        if (bounds := list(description_bounds(sentence.words, clues)))
    ]


def _describe(sentence: Sentence, first: int, stop: int, classifier: Classifier) -> Description:
    words = sentence.words[first:stop]
    cue = max(range(stop - TAIL, stop), key=lambda at: classifier.clues.get(spelling(sentence.words[at]), 0))
    return Description(
        start=sentence.offset(first),
        end=sentence.ends[stop - 1],
        words=[word.base for word in words],
        p_score=classifier.p_score(words),
        cue=sentence.words[cue].surface,
        cue_start=sentence.offset(cue),
    )
