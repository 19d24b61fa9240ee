"""The records that pass between stages."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta, timezone
from hashlib import blake2b, md5
from typing import Any, Literal

TOKYO = timezone(timedelta(hours=9), "JST")

Field = Literal["body", "title"]
Kind = Literal["reason", "purpose", "condition", "concession"]
Modality = Literal["fact", "hedged", "hypothetical", "denied"]
Direction = Literal["up", "down"]
Method = Literal["learned", "markers", "headline"]
Basis = Literal["words", "topic"]
SpanTopic = tuple[int, float] | None
"""A span's likeliest topic and its probability; None when the model knows none of its words."""


def digest(*parts: object) -> str:
    """Sixteen hex digits that depend on the parts alone. Every id is one, so reruns give the same ids."""
    return blake2b(ascii(parts).encode(), digest_size=8).hexdigest()


def day_id(day: date, *parts: object) -> str:
    """The id of a pair, chain or story. The day comes first, so that a day's rows lie together in an index."""
    return f"{day:%Y%m%d}-{digest(*parts)}"


@dataclass(frozen=True, slots=True)
class Place:
    """Where a record was read: a file or URL, and its line or row if it has rows."""

    file: str
    row: int | None = None

    def __str__(self) -> str:
        return self.file if self.row is None else f"{self.file}, line {self.row}"


@dataclass(frozen=True, slots=True)
class Refusal:
    """Input that was set aside, and why."""

    place: Place
    reason: str

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}"


@dataclass(frozen=True, slots=True)
class Article:
    """A text as the user gave it. Only `extract`, `train` and `evaluate` take one with no time."""

    id: str
    body: str
    title: str = ""
    source: str = ""
    url: str | None = None
    published_at: datetime | None = None
    partial: bool = False
    meta: dict[str, Any] = field(default_factory=dict)
    place: Place | None = field(default=None, compare=False)

    @property
    def day(self) -> date | None:
        return self.published_at.astimezone(TOKYO).date() if self.published_at else None


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of an article's body or title: `text` is the slice at these code-point offsets."""

    field: Field
    start: int
    end: int
    text: str
    negated: bool = False
    direction: Direction | None = None


@dataclass(frozen=True, slots=True)
class Pair:
    """A cause, an effect and the cue that joins them."""

    article: str
    kind: Kind
    cue: str
    confidence: float
    modality: Modality
    method: Method
    cause: Span
    effect: Span
    cue_start: int | None = None
    """The cue's offset in the cause's field, where the cue is written out."""
    subject: Span | None = None
    """The effect's subject where it stands before the cause: 工場 in 工場は大雪で止まった."""
    omitted: bool = False
    """The sentence that gives the cause leaves the effect unsaid."""

    @property
    def effect_reading(self) -> str:
        """The effect as a clause that stands alone."""
        return f"{self.subject.text}が{self.effect.text}" if self.subject else self.effect.text


@dataclass(frozen=True, slots=True)
class Event:
    """What a span names. The label is canonical: spans that name one event give one label in any month."""

    label: str
    specific: bool = True
    """False for a vague span (影響が出た) or one that points elsewhere (この事故): no query steps through it."""
    reversed: bool = False
    """The thing named is denied, ends or shrinks (停電の解消): a search for 停電 alone does not mean it."""
    falls: bool = False
    """A quantity goes down or worsens (売上の減少): a search for 売上 keeps it apart from the rises."""

    @property
    def id(self) -> str:
        """The same as `event_id(label)` in SQL."""
        return "e" + md5(self.label.encode(errors="replace"), usedforsecurity=False).hexdigest()[:16]


@dataclass(frozen=True, slots=True)
class Topic:
    id: int
    share: float
    words: tuple[str, ...]
    coherence: float


@dataclass(frozen=True, slots=True)
class Link:
    """The effect of `from_pair` is the cause of `to_pair`."""

    from_pair: str
    to_pair: str
    day: date
    jaccard: float
    jaccard_prime: float
    topic_id: int | None
    basis: Basis
    score: float
    from_event: str
    to_event: str
    """The event of the effect and the event of the cause that the link joins, since a span may name several."""


@dataclass(frozen=True, slots=True)
class Chain:
    """Linked pairs in causal order. `nodes` labels the events along it, so it has one more item than `pairs`."""

    pairs: tuple[str, ...]
    nodes: tuple[str, ...]
    score: float

    @property
    def text(self) -> str:
        return " → ".join(self.nodes)
