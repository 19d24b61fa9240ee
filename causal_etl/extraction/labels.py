"""Labelled pairs, in the format that docs/extraction.md describes."""

from typing import Annotated

from msgspec import Meta, Struct

from causal_etl.records import Article, Field, Kind


class Stretch(Struct, frozen=True):
    start: Annotated[int, Meta(ge=0)]
    end: int
    field: Field = "body"


class Label(Struct, frozen=True):
    cause: Stretch
    effect: Stretch
    cue: Stretch | None = None
    kind: Kind = "reason"
    optional: bool = False
    omitted: bool = False
    headline: bool = False


class Labelled(Struct, frozen=True):
    """Every pair of one article."""

    id: str | int
    pairs: list[Label]
    title: bool = False
    """The title was labelled too, so where it has no pair it holds none."""


def misplaced(row: Labelled, article: Article) -> str | None:
    """What is wrong with the first span that is empty or lies outside the article."""
    for number, label in enumerate(row.pairs, 1):
        for role in ("cause", "effect", "cue"):
            if stretch := getattr(label, role):
                size = len(getattr(article, stretch.field))
                if not stretch.start < stretch.end <= size:
                    return (
                        f"the {role} of pair {number} runs from {stretch.start} to {stretch.end}, in a {stretch.field} "
                        f"of {size} characters. Offsets count code points, and the end comes after the start."
                    )
    return None
