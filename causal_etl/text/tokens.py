"""MeCab tokens whose offsets point into the original text."""

import csv
import os
import re
import shlex
import threading
import unicodedata
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from itertools import accumulate
from operator import attrgetter
from pathlib import Path

import MeCab

from causal_etl.errors import SettingsError
from causal_etl.records import Article, Field, Span, digest
from causal_etl.text.sentences import sentence_bounds

# MeCab stops at a NUL and cannot take a lone surrogate; a tab or line break would break its output into fields.
_UNREADABLE = re.compile("[\x00-\x1f\ud800-\udfff]")
# macOS often saves が as か and a combining mark, which the dictionary does not know.
_DECOMPOSED = re.compile(
    "[うかきくけこさしすせそたちつてとはひふへほウカキクケコサシスセソタチツテトハヒフヘホ]\u3099|[はひふへほハヒフヘホ]\u309a"
)
_UNUSUAL = re.compile("[\x00-\x1f\ud800-\udfff\u3099\u309a]")
_FORMAT = r'-O "" -F "%M\\t%H\\n" -U "%M\\t%H\\n" -E ""'
_REMEMBERED_WORDS = 200_000
_WIDTH = attrgetter("width")


def fold(text: str) -> str:
    """One spelling for comparison, whatever the width or case. It changes lengths: never take offsets from it."""
    return unicodedata.normalize("NFKC", text).lower()


@dataclass(frozen=True, slots=True, eq=False)
class Word:
    """A dictionary entry as written. Occurrences share one object, so facts about a word can be cached by it."""

    surface: str
    pos: str
    pos2: str
    pos3: str
    inflection: str
    form: str
    lemma: str
    """UniDic's lemma joins spellings (わかる, 分かる) but is no label: 東京 is トウキョウ."""
    base: str
    """The dictionary form in the writer's own spelling, folded."""
    width: int
    """Characters from the end of the previous word to the end of this one."""


@dataclass(frozen=True, slots=True)
class Sentence:
    """`ends[i]` is the offset in the field just after `words[i]`."""

    field: Field
    start: int
    text: str
    words: list[Word]
    ends: list[int]

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def offset(self, index: int) -> int:
        """Where a word starts in the field."""
        word = self.words[index]
        return (self.ends[index - 1] if index else self.start) + word.width - len(word.surface)

    def span(self, first: int, stop: int) -> Span:
        """The span of `words[first:stop]`."""
        start, end = self.offset(first), self.ends[stop - 1]
        return Span(self.field, start, end, self.text[start - self.start : end - self.start])


@dataclass(frozen=True, slots=True)
class Document:
    """An article with its title and body in sentences."""

    article: Article
    title: list[Sentence]
    body: list[Sentence]


class _Words(dict[str, Word]):
    """Words by their line of MeCab's output. Parsing each distinct line once keeps us near MeCab's pace."""

    def __missing__(self, line: str) -> Word:
        if len(self) >= _REMEMBERED_WORDS:
            self.clear()
        written, features = line.split("\t", 1)
        surface = written.lstrip(" ") or written
        row = next(csv.reader([features])) if '"' in features else features.split(",")
        pos, pos2, pos3, _, inflection, form = ("" if value == "*" else value for value in row[:6])
        # Columns 0 to 16 agree between UniDic's editions. An unknown word has only six.
        lemma, base = (row[7].split("-")[0] or surface, row[10]) if len(row) > 10 else (surface, surface)
        word = self[line] = Word(surface, pos, pos2, pos3, inflection, form, lemma, fold(base), len(written))
        return word


class Tokenizer:
    """MeCab with one UniDic: "lite", "full" (the `unidic` package's data) or the path of a dictionary folder."""

    def __init__(self, dictionary: str) -> None:
        folder = dictionary_folder(dictionary)
        try:
            self._tagger = MeCab.Tagger(f"-r {shlex.quote(os.devnull)} -d {shlex.quote(str(folder))} {_FORMAT}")
        except RuntimeError as error:
            raise SettingsError(f"dictionary: MeCab cannot load {folder}.") from error
        self._words = _Words()
        self._lock = threading.Lock()
        info = self._tagger.dictionary_info()
        self.fingerprint = digest(info.size, info.lsize, info.rsize)
        if self.words("走った")[0].lemma != "走る":
            raise SettingsError(f"dictionary: {folder} is not a UTF-8 UniDic.")

    def words(self, text: str) -> list[Word]:
        """The words of a sentence or span. Longer text goes through `sentences`."""
        if _UNUSUAL.search(text):
            text = _DECOMPOSED.sub(lambda kana: unicodedata.normalize("NFC", kana[0]), _UNREADABLE.sub(" ", text))
        with self._lock:
            lines = self._tagger.parse(text).split("\n")
        return list(map(self._words.__getitem__, lines[:-1]))

    def sentences(self, text: str, field: Field = "body") -> list[Sentence]:
        found = []
        for start, end in sentence_bounds(text):
            piece = text[start:end]
            if words := self.words(piece):
                ends = list(accumulate(map(_WIDTH, words), initial=start))[1:]
                if "\u3099" in piece or "\u309a" in piece:
                    for mark in _DECOMPOSED.finditer(text, start, end):
                        ends = [at + (at > mark.start()) for at in ends]
                found.append(Sentence(field, start, piece, words, ends))
        return found

    def document(self, article: Article) -> Document:
        return Document(article, self.sentences(article.title, "title"), self.sentences(article.body))


def dictionary_folder(dictionary: str) -> Path:
    package = {"lite": "unidic_lite", "full": "unidic"}.get(dictionary)
    folder = Path(import_module(package).DICDIR if package else dictionary).expanduser()
    if not (folder / "sys.dic").is_file():
        raise SettingsError(
            f'dictionary: {folder} holds no MeCab dictionary. Run `python -m unidic download` for "full", '
            "or name a folder such as /var/lib/mecab/dic/unidic."
        )
    return folder


def get_tokenizer(dictionary: str = "lite") -> Tokenizer:
    """This process's tokenizer for a dictionary. A tagger cannot be pickled, so each worker makes its own."""
    return _tokenizer(dictionary)


_tokenizer = cache(Tokenizer)
