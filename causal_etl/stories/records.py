"""What a story is made from, and what it holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from msgspec import Struct

from causal_etl.linking import Claim
from causal_etl.records import Kind, Modality, Span


class Profile(Struct, frozen=True, array_like=True, gc=False):
    """What stories need of one text."""

    subject: Span | None
    title_terms: list[str]


@dataclass(frozen=True, slots=True)
class Item:
    """An article in a window."""

    id: str
    day: date | None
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
    """A cause or an effect: a cluster of statements, the most typical first."""

    statements: list[Statement]

    @property
    def label(self) -> str:
        return self.statements[0].label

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
