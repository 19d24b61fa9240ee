"""What a story is made from, and what it holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from msgspec import Struct

from causal_etl.linking import Claim
from causal_etl.records import Kind, Modality, Span


class Subject(Struct, frozen=True, array_like=True, gc=False):
    """A title in two: the stretches that say what happened, and the parts that say why."""

    stretches: list[Span]
    causes: list[Span]

    @property
    def text(self) -> str:
        return " ".join(stretch.text for stretch in self.stretches)

    @property
    def span(self) -> Span:
        """A span is unbroken, so where a cause stands in the middle this is what comes before it."""
        return self.stretches[0] if len(self.stretches[0].text) > 2 else self.stretches[-1]


class Sketch(Struct, frozen=True, array_like=True, gc=False):
    """What grouping compares."""

    title: dict[str, float]
    """The title's terms, each with its share of their idf."""
    terms: dict[str, float]
    """A unit vector of the weightiest terms in the title and the opening, weightiest first."""
    mentions: str
    """Every term of the title and the opening."""
    names: list[str]
    """The names in the title."""
    serials: dict[str, list[str]]
    """The numbers that tell one of a series from another, by what they count: 号 → 14, 15."""
    dateline: str
    """The day of the month that the first sentence names."""
    sentences: list[int]
    """A hash of each opening sentence."""


class Description(Struct, frozen=True, array_like=True, gc=False):
    start: int
    end: int
    words: list[str]
    p_score: float
    cue: str
    cue_start: int
    """The cue is the best clue among the last words."""


class Passage(Struct, frozen=True, array_like=True, gc=False):
    """A sentence of the body, with its descriptions."""

    start: int
    text: str
    descriptions: list[Description]

    def span(self, description: Description) -> Span:
        start, end = description.start, description.end
        return Span("body", start, end, self.text[start - self.start : end - self.start])


class Role(NamedTuple):
    """The probability that a pair gives a cause of its article's subject, and that it gives an effect of it."""

    cause: float
    effect: float


class Profile(Struct, frozen=True, array_like=True, gc=False):
    """What stories need of one text."""

    title: str
    subject: Subject | None
    sketch: Sketch
    roles: list[Role]
    """One for each pair, if there is a subject."""
    passages: list[Passage]
    """Only the headline method has these."""


@dataclass(frozen=True, slots=True)
class Item:
    """An article in a window, with a claim for each of its pairs."""

    id: str
    day: date | None
    source: str
    profile: Profile
    claims: Sequence[Claim] = ()


class Statement(Struct, frozen=True, gc=False):
    """One place where an article names a cause of its story's subject, or an effect."""

    article_id: str
    report: str
    label: str
    score: float
    span: Span
    sentence: str
    pair_id: str | None = None
    kind: Kind = "reason"
    modality: Modality = "fact"


class Factor(Struct, frozen=True, gc=False):
    """A cause or an effect: a cluster of statements of one kind, the most typical first."""

    statements: list[Statement]

    @property
    def label(self) -> str:
        return self.statements[0].label

    @property
    def kind(self) -> Kind:
        return self.statements[0].kind

    @property
    def scores(self) -> dict[str, float]:
        """The best score in each report."""
        return {each.report: each.score for each in sorted(self.statements, key=lambda each: each.score)}

    @property
    def weight(self) -> float:
        return round(sum(self.scores.values()), 3)


class Story(Struct, frozen=True, gc=False):
    subject: str | None
    reports: dict[str, str]
    """Each article's id, and the id of its first copy."""
    causes: list[Factor] = []
    effects: list[Factor] = []
