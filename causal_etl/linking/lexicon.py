"""The word lists that labels and matching rest on, from data/lexicon.toml."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from zlib import crc32

from causal_etl.records import digest

VERSION = 7
"""Raise it with any change to the code that changes a reading, a link or a chain."""

DATA = Path(__file__).parent / "data"


@dataclass(frozen=True, slots=True)
class Head:
    """What happens to a subject. The lexicon explains the fields."""

    name: str
    moves: int = 0
    rates: int = 0
    ends: bool = False
    glued: bool = False
    denied: str | None = None
    adverse: bool = False

    @property
    def sign(self) -> int:
        return self.moves or self.rates or -(self.ends or self.adverse)


@dataclass(frozen=True, slots=True)
class Scale:
    """The words for a kind of quantity going up and down."""

    up: str
    down: str
    rated: bool
    flat: str = "伸び悩み"


def _by_variant(table: Mapping[str, str]) -> dict[str, str]:
    return {variant: form for form, variants in table.items() for variant in variants.split()}


def _without(row: Mapping[str, Any], key: str) -> dict[str, Any]:
    return {name: value for name, value in row.items() if name != key}


def any_of(words: Iterable[str]) -> str:
    """A pattern for any of the words, longest first."""
    return "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))


def ending(word: str, endings: Mapping[str, object] | frozenset[str]) -> str:
    """The longest of the endings that the word has, or an empty string."""
    return next((word[start:] for start in range(len(word)) if word[start:] in endings), "")


_TABLES = tomllib.loads((DATA / "lexicon.toml").read_text(encoding="utf-8"))

ALIASES = _by_variant(_TABLES["aliases"])
SYNONYMS = _by_variant(_TABLES["synonyms"])
IDIOMS = _by_variant(_TABLES["idioms"])
SCALES = {
    noun: Scale(**_without(row, "endings")) for row in _TABLES["scales"].values() for noun in row["endings"].split()
}
HEADS = {
    word: Head(name, **_without(row, "words"))
    for name, row in _TABLES["heads"].items()
    for word in (name, *row["words"].split())
}
OPPOSITES = frozenset(frozenset(couple.split("/")) for couple in _TABLES["opposites"].split())
WORDS = {name: frozenset(words.split()) for name, words in _TABLES["words"].items()}

_ALIAS = re.compile(any_of(ALIASES), re.IGNORECASE | re.ASCII)


@lru_cache(maxsize=1 << 16)
def canonical(word: str) -> str:
    """The one spelling that labels use for a word or compound."""
    word = _ALIAS.sub(lambda found: ALIASES[found[0].lower()], word)
    return SYNONYMS.get(word, word)


def aliases() -> Mapping[str, str]:
    """Each folded variant, and the form that labels use for it."""
    return ALIASES


@cache
def fingerprint() -> str:
    """Changes whenever readings, links or chains would."""
    return digest(VERSION, *(crc32(path.read_bytes()) for path in sorted(DATA.iterdir())))
