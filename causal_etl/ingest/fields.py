"""From a record with any of the usual column names to an article."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime, time
from functools import lru_cache
from typing import Any
from unicodedata import normalize

from causal_etl.errors import SettingsError
from causal_etl.ingest import limits
from causal_etl.ingest.dates import parse_time
from causal_etl.ingest.limits import Unreadable
from causal_etl.ingest.urls import canonical_url
from causal_etl.records import TOKYO, Article, Place, Refusal, digest

Record = Mapping[str, Any]
Items = Iterator[Article | Refusal]

# For each field, groups of names from the surest to the loosest. Two columns from one group are ambiguous.
NAMES = {
    "body": (
        "body",
        "本文 記事本文 articlebody maintext fulltext",
        "text content contents テキスト 内容",
        "記事 article",
    ),
    "published": (
        "published",
        "publishedat datepublished publisheddate publishdate datepublish publicationdate pubdate",
        "掲載日時 公開日時 配信日時",
        "掲載日 公開日 配信日 発行日 掲載年月日 発行年月日",
        "datetime 日時",
        "date 日付 年月日",
        "timestamp day 投稿日時 投稿日",
    ),
    "title": ("title", "headline 見出し タイトル 記事タイトル 記事見出し", "題名 表題 件名"),
    "id": ("id", "articleid 記事id"),
    "url": ("url", "link 記事url リンク"),
    "source": ("source", "媒体 媒体名", "outlet publisher 掲載紙 新聞名 紙名 配信元 出典"),
    "partial": ("partial",),
}
_OWN_NAMES = {field: field for field in NAMES}
_FLAGS = dict.fromkeys(("true", "t", "yes", "1"), True) | dict.fromkeys(("false", "f", "no", "0", ""), False)
_BLANK = re.compile(r"[\s_\-\ufeff\u200b]")
_SHEET_ERRORS = {"#NAME?", "#VALUE!", "#REF!", "#N/A", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!"}
_ROUNDED = re.compile(r"\d(\.\d+)?E\+\d+")


class Fields:
    """Turns records into articles. `columns` maps a field to the user's own name for it."""

    def __init__(self, columns: Mapping[str, str] | None = None, *, dated: bool = True) -> None:
        self.dated = dated
        self._named = dict(columns or {})
        if unknown := sorted(self._named.keys() - NAMES.keys()):
            raise SettingsError(f'There is no field "{unknown[0]}" for a column. Choose from {", ".join(NAMES)}.')
        taken = {_folded(name) for name in self._named.values()}
        self._groups = {field: [set(group.split()) - taken for group in groups] for field, groups in NAMES.items()}
        self._groups |= {field: [{_folded(name)}] for field, name in self._named.items()}
        self._candidates = lru_cache(256)(self._find)
        self._columns = lru_cache(256)(self._choose)

    def count(self, names: Iterable[str]) -> int:
        """How many fields these names cover."""
        return len(self._candidates(tuple(names)))

    def has_body(self, record: Record) -> bool:
        return any(isinstance(record[name], str) for name in self._candidates(tuple(record)).get("body", ()))

    def columns_of(self, header: tuple[str, ...]) -> dict[str, str]:
        """Each field's name in a table, which must have every column that the user named."""
        return self._columns(header, *self._named)

    def article(self, record: Record, place: Place, columns: Mapping[str, str] | None = None) -> Article | Refusal:
        try:
            return self._article(record, place, columns or self._columns(tuple(record)))
        except Unreadable as error:
            return Refusal(place, str(error))

    def own_article(self, record: Record, place: Place) -> Article | Refusal:
        """For a record that we made from a page or a text, where the user's column names mean nothing."""
        return self.article(record, place, _OWN_NAMES)

    def _find(self, names: tuple[str, ...]) -> dict[str, list[str]]:
        folded = [(name, _folded(name[:100])) for name in names]
        found = {}
        for field, groups in self._groups.items():
            if self._named.get(field) in names:
                found[field] = [name for name in names if name == self._named[field]]
            elif matches := next(filter(None, ([name for name, key in folded if key in g] for g in groups)), None):
                found[field] = matches
        return found

    def _choose(self, names: tuple[str, ...], *also_needed: str) -> dict[str, str]:
        found = self._candidates(names)
        for field in ("body", *["published"] * self.dated, *also_needed):
            if field not in found:
                wanted = self._named.get(field, field)
                raise Unreadable(f'no "{wanted}" among {_listed(names)}. Add it, or use --column {field}=NAME.')
        for field, matches in found.items():
            if len(matches) > 1 and (self.dated or field != "published"):
                raise Unreadable(
                    f"{_listed(matches)} could each be the {field}. Keep one, or use --column {field}=NAME."
                )
        return {field: matches[0] for field, matches in found.items() if len(matches) == 1}

    def _article(self, record: Record, place: Place, columns: Mapping[str, str]) -> Article:
        given = {field: record.get(name) for field, name in columns.items()}
        body = _text(given.get("body"), "body", limits.BODY_CHARACTERS)
        title = _text(given.get("title"), "title", limits.TITLE_CHARACTERS)
        partial = _FLAGS.get(_text(given.get("partial"), "partial", 100).strip().lower())
        if partial is None:
            raise Unreadable(f'"partial" is "{given["partial"]}". Write true or false.')
        if not body.strip() and not (partial and title.strip()):
            raise Unreadable('the body is empty. To keep a headline alone, set "partial" to true.')
        published = self._time(given.get("published"))
        source, url = _name(given.get("source"), "source"), _name(given.get("url"), "url")
        url = url and _name(canonical_url(url), "url")
        # A placeholder such as "-" in the URL column must not make one article of many.
        identity = _name(given.get("id"), "id") or (url if "://" in url else _hashed(source, published, title, body))
        rest = {name: value for name, value in record.items() if name not in columns.values()}
        meta = _plain(rest, limits.NESTING) if rest else rest
        return Article(identity, body, title, source, url or None, published, partial, meta, place)

    def _time(self, value: object) -> datetime | None:
        try:
            if value is None or (isinstance(value, str) and not value):
                raise Unreadable("the date is missing. Write it as 2011-03-11 or 2011-03-11 14:46.")
            return parse_time(value)
        except Unreadable:
            if self.dated:
                raise
            return None


def _folded(name: str) -> str:
    return _BLANK.sub("", normalize("NFKC", name).casefold())


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f'"{name[:30]}"' for name in list(names)[:12]) or "no names"


def _hashed(source: str, published: datetime | None, title: str, body: str) -> str:
    """The same for a text saved again with other line ends, or with macOS's separate voicing marks."""
    texts = ("\n".join(normalize("NFC", text).strip().splitlines()) for text in (title, body))
    return digest(source, published and published.astimezone(TOKYO).isoformat(), *texts)


def _text(value: Any, field: str, limit: int) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        if isinstance(value, list | dict | bytes):
            raise Unreadable(f"the {field} must be text, not {type(value).__name__}.")
        value = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    if len(value) > limit:
        raise Unreadable(f"the {field} has {len(value):,} characters, and the limit is {limit:,}.")
    if value[:1] == "#" and value in _SHEET_ERRORS:
        raise Unreadable(f"the {field} is the spreadsheet error {value}. Format the cell as text and enter it again.")
    return value


def _name(value: Any, field: str) -> str:
    if field == "source" and isinstance(value, dict):  # news APIs give {"id": …, "name": …}
        value = value.get("name", value)
    name = normalize("NFC", _text(value, field, limits.NAME_BYTES).strip())
    if len(name.encode(errors="replace")) > limits.NAME_BYTES:
        raise Unreadable(f"the {field} is longer than the limit of {limits.NAME_BYTES:,} bytes.")
    if field == "id" and (_ROUNDED.fullmatch(name) or (isinstance(value, float) and value >= 1e15)):
        raise Unreadable(f"the id {name} has been rounded, so others may share it. Save the column as text.")
    return name


def _plain(value: Any, depth: int) -> Any:
    """The value as JSON can hold it."""
    if depth < 0:
        raise Unreadable(f"a field is nested more than {limits.NESTING} deep.")
    if hasattr(value, "tolist"):  # numpy's numbers and arrays
        value = value.tolist()
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {str(key): _plain(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, depth - 1) for item in value]
    return value.isoformat() if isinstance(value, date | time) else str(value)
