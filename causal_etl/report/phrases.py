"""A second reading of a phrase that names no event as it stands."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def as_label(phrase: str) -> str | None:
    """SQL cannot tell that 来客数が減っている is 来客数の減少; the reader of spans can."""
    from causal_etl.linking import read_span

    events = read_span(phrase).events
    return events[0].label if len(events) == 1 else None


def either_reading(ask: Callable[..., list[T]], *phrases: str) -> list[T]:
    """The answers for the phrases as they stand, or failing that for their labels."""
    return ask(*phrases) or ask(*(as_label(phrase) or phrase for phrase in phrases))
