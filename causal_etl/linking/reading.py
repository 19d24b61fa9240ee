"""What a span names."""

from dataclasses import dataclass
from functools import lru_cache

from causal_etl.records import Event
from causal_etl.text import content_terms, fold, get_tokenizer


@dataclass(frozen=True, slots=True)
class Reading:
    events: tuple[Event, ...]
    terms: tuple[str, ...]
    """The distinct content words, which Jaccard′ compares."""


@lru_cache(maxsize=1 << 16)
def read_span(text: str) -> Reading:
    terms = tuple(dict.fromkeys(content_terms(get_tokenizer().words(text))))
    return Reading((Event("".join(terms) or fold(text), specific=bool(terms)),), terms)
