"""Find the causal pairs of a text. docs/extraction.md describes the methods."""

from collections.abc import Sequence
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Protocol

from causal_etl.errors import SettingsError
from causal_etl.extraction.markers import MarkerExtractor
from causal_etl.records import Article, Method, Pair, digest
from causal_etl.text import Document, get_tokenizer

VERSION = 2
"""Raise it when a change of code changes the pairs, so that stored days count as outdated."""

SHIPPED_MODEL = Path(__file__).with_name("model.npz")


class Extractor(Protocol):
    def extract(self, documents: Sequence[Document]) -> list[list[Pair]]:
        """Each document's pairs, which never depend on the other documents."""


def get_extractor(method: Method = "learned", model: str | None = None) -> Extractor:
    """The headline method starts from the learned pairs; `causal_etl.stories` does the rest."""
    if method == "markers":
        return MarkerExtractor()
    path = Path(model or SHIPPED_MODEL)
    return _learned(path, _stamp(path))


def fingerprint(method: Method = "learned", model: str | None = None) -> str:
    """Changes whenever the pairs of some text may."""
    path = Path(model or SHIPPED_MODEL)
    return digest(VERSION, method, method != "markers" and _checksum(path, _stamp(path)))


def extract_pairs(body: str, title: str = "") -> list[Pair]:
    """The pairs of one text, by the shipped model."""
    return get_extractor().extract([get_tokenizer().document(Article("", body, title))])[0]


def _stamp(path: Path) -> tuple[int, int]:
    """A key for the caches, so that a long-lived process notices a model that was trained again."""
    if not path.is_file():
        raise SettingsError(f"model: {path} is not a file. `causal-etl train` makes one.")
    return path.stat().st_mtime_ns, path.stat().st_size


@lru_cache(maxsize=2)
def _learned(path: Path, stamp: tuple[int, int]) -> Extractor:
    from causal_etl.extraction.learned import LearnedExtractor, load_trained

    return LearnedExtractor(load_trained(path))


@lru_cache(maxsize=2)
def _checksum(path: Path, stamp: tuple[int, int]) -> str:
    return sha256(path.read_bytes()).hexdigest()
