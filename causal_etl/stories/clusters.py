"""The default method's clusters: which wordings in one story name one cause, synonyms included."""

import re
from collections.abc import Sequence
from itertools import combinations, product

from causal_etl.linking import Reading, same_events
from causal_etl.linking.lexicon import HEADS
from causal_etl.linking.matching import vetoed
from causal_etl.stories.merging import merge, typical
from causal_etl.stories.model import shipped
from causal_etl.stories.vectors import Vector, dot, unit

SAME = 0.5
CAUSE_COSINE, EFFECT_COSINE = 0.07, 0.5
"""One story's causes seldom share a rare word unless they are one cause. Its effects often do."""
MOST_COMPARED = 60
"""A story's best wordings are compared with one another, and the rest stand alone."""

_ON_AVERAGE = 0.25
_LONGEST_LABEL = 30
_KANJI = re.compile("[一-龯]")
_COUNTRIES = frozenset("米英独仏伊露中韓日欧豪")  # MeCab takes the 米 of 米株安 for rice


def cluster_readings(wordings: Sequence[tuple[str, Reading]], cosine: float = CAUSE_COSINE) -> list[list[int]]:
    """Join wordings that name one event, or whose words have this cosine. A cluster's label is its first member."""
    if len(wordings) == 1:
        return [[0]]
    readings = [reading for _, reading in wordings[:MOST_COMPARED]]
    vectors = _vectors(wordings[:MOST_COMPARED])
    couples = list(combinations(range(len(readings)), 2))
    matches = dict(zip(couples, same_events([(readings[i], readings[j]) for i, j in couples]), strict=True))

    def likeness(i: int, j: int) -> float:
        if _rivals(readings[i], readings[j]):
            return -1
        return max(matches[i, j], min(SAME * dot(vectors[i], vectors[j]) / cosine, SAME))

    clusters = merge(len(wordings), couples, likeness, SAME, _ON_AVERAGE)
    for members in clusters:
        short = [at for at in members if len(wordings[at][0]) <= _LONGEST_LABEL and not wordings[at][1].pointed]
        members.sort(key=typical(short or members, likeness).__ne__)
    return clusters


def _vectors(wordings: Sequence[tuple[str, Reading]]) -> list[Vector]:
    """Of canonical words and written ones. Two things are not one because both rose, or both are in one place."""
    names = _COUNTRIES.union(*(reading.names for _, reading in wordings))
    bags = [
        [w for w in reading.concepts + reading.terms if not (w in names or w[0].isdigit() or _is_direction(w))]
        for _, reading in wordings
    ]
    used = {word for bag in bags for word in bag}
    for bag, (text, _) in zip(bags, wordings, strict=True):
        bag += filter(used.__contains__, _contractions(text))
    return [unit(shipped().articles.tfidf(dict.fromkeys(bag).keys())) for bag in bags]


def _is_direction(word: str) -> bool:
    return word in HEADS and bool(HEADS[word].sign)


def _contractions(text: str) -> list[str]:
    """What a headline might shorten the text to: 強風 for 強い風, 外為 for 外国為替."""
    return [
        one + other for one, other in zip(text, text[2:], strict=False) if _KANJI.match(one) and _KANJI.match(other)
    ]


def _rivals(one: Reading, other: Reading) -> bool:
    """One thing moving both ways, or one event at two numbered units: 1号機の爆発 and 3号機の爆発."""
    alike = any(a.subject == b.subject != "" or a.head == b.head != "" for a, b in product(one.frames, other.frames))
    return alike and vetoed(one, other)
