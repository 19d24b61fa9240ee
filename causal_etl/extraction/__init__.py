"""Find the causal pairs of a text. docs/extraction.md describes the methods."""

from collections.abc import Sequence
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Protocol

from causal_etl.records import Article, Method, Pair, digest
from causal_etl.text import Document, get_tokenizer

VERSION = 1
"""Raise it when a change of code changes the pairs, so that stored days count as outdated."""

SHIPPED_MODEL = Path(__file__).with_name("model.npz")


class Extractor(Protocol):
    def extract(self, documents: Sequence[Document]) -> list[list[Pair]]:
        """Each document's pairs, which never depend on the other documents."""


def get_extractor(method: Method = "learned", model: str | None = None) -> Extractor:
    """The headline method starts from the learned pairs; `causal_etl.stories` does the rest."""
    return _extractor(method == "markers", model)


@cache
def _extractor(markers: bool, model: str | None) -> Extractor:
    from causal_etl.extraction.markers import MarkerExtractor

    return MarkerExtractor()


def fingerprint(method: Method = "learned", model: str | None = None) -> str:
    """Changes whenever the pairs of some text may."""
    path = Path(model or SHIPPED_MODEL)
    if method == "markers" or not path.exists():
        return digest(VERSION, method)
    return digest(VERSION, method, blake2b(path.read_bytes()).hexdigest())


def extract_pairs(body: str, title: str = "") -> list[Pair]:
    """The pairs of one text, by the shipped model."""
    return get_extractor().extract([get_tokenizer().document(Article("", body, title))])[0]


def title_pairs(documents: Sequence[Document], model: str | None = None) -> list[list[Pair]]:
    """The pairs inside each title, without the cost of reading the bodies."""
    return get_extractor("learned", model).extract([Document(each.article, each.title, []) for each in documents])
