"""From a record with any of the usual column names to an article."""

import math
import re
from collections.abc import Iterable, Mapping
from datetime import date, time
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
        "publishedat datepublished publisheddate publishdate datepublish publicationdate pubdate 掲載日時 公開日時 配信日時",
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
_FLAGS = {
    "true": True,
    "t": True,
    "yes": True,
    "1": True,
    "false": False,
    "f": False,
    "no": False,
    "0": False,
    "": False,
}
_BLANK = re.compile(r"[\s_\-\ufeff\u200b]")


class Fields:
    """Turns records into articles. `columns` maps a field to the user's own name for it."""

    def __init__(self, columns: Mapping[str, str] | None = None, *, dated: bool = True) -> None:
        self.columns = dict(columns or {})
        self.required = ("body", "published") if dated else ("body",)
        if unknown := sorted(self.columns.keys() - NAMES.keys()):
            raise SettingsError(
                f'There is no field "{unknown[0]}" to read a column as. Choose from {", ".join(NAMES)}.'
            )
        taken = {_folded(name) for name in self.columns.values()}
        self._groups = {field: [set(group.split()) - taken for group in groups] for field, groups in NAMES.items()}
        self._groups |= {field: [{_folded(name)}] for field, name in self.columns.items()}
        self.match = lru_cache(256)(self._match)

    def _match(self, names: tuple[str, ...]) -> dict[str, str]:
        """The name that each field has among these."""
        found = {}
        for field, groups in self._groups.items():
            matches = next(filter(None, ([name for name in names if _folded(name) in group] for group in groups)), [])
            if len(matches) > 1 and matches.count(self.columns.get(field, "\0")) != 1:
                raise Unreadable(
                    f"{_listed(matches)} could each be the {field}. Keep one, or use --column {field}=NAME."
                )
            if matches:
                found[field] = self.columns[field] if len(matches) > 1 else matches[0]
        return found

    def require(self, names: tuple[str, ...], fields: Iterable[str]) -> None:
        for field in fields:
            if field not in self.match(names):
                wanted = self.columns.get(field, field)
                raise Unreadable(f'no "{wanted}" among {_listed(names)}. Add it, or use --column {field}=NAME.')

    def article(self, record: Record, place: Place) -> Article | Refusal:
        try:
            return self._article(record, place)
        except Unreadable as error:
            return Refusal(place, str(error))

    def _article(self, record: Record, place: Place) -> Article:
        names = tuple(record)
        self.require(names, self.required)
        rest = dict(record)
        given = {field: rest.pop(name, None) for field, name in self.match(names).items()}
        body = _text(given, "body", limits.BODY_CHARACTERS)
        title = _text(given, "title", limits.TITLE_CHARACTERS)
        if not body.strip() and not title.strip():
            raise Unreadable("the body is empty.")
        published = self._time(given.get("published"))
        partial = _FLAGS.get(_text(given, "partial", 100).strip().lower())
        if partial is None:
            raise Unreadable(f'"partial" is "{given["partial"]}". Write true or false.')
        source, url = _name(given, "source"), _name(given, "url")
        url = url and _name({"url": canonical_url(url)}, "url")
        # A placeholder such as "-" in the URL column must not make one article of many.
        identity = _name(given, "id") or (url if "://" in url else "")
        identity = identity or digest(source, published and published.astimezone(TOKYO).isoformat(), title, body)
        meta = _plain(rest, limits.NESTING) if rest else rest
        return Article(identity, body, title, source, url or None, published, partial or not body.strip(), meta, place)

    def _time(self, value: object) -> Any:
        dated = "published" in self.required
        try:
            if value is None or value == "":
                raise Unreadable("the date is empty. Write it as 2011-03-11 or 2011-03-11 14:46.")
            return parse_time(value)
        except Unreadable:
            if dated:
                raise
            return None


def _folded(name: str) -> str:
    return _BLANK.sub("", normalize("NFKC", name).casefold())


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f'"{name[:30]}"' for name in list(names)[:12]) or "no names"


def _text(given: Record, field: str, limit: int) -> str:
    value = given.get(field)
    if value is None:
        return ""
    if not isinstance(value, str):
        if isinstance(value, list | dict | bytes):
            raise Unreadable(f"the {field} must be text, not {type(value).__name__}.")
        value = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    if len(value) > limit:
        raise Unreadable(f"the {field} has {len(value):,} characters, and the limit is {limit:,}.")
    return value


def _name(given: Record, field: str) -> str:
    name = _text(given, field, limits.NAME_BYTES).strip()
    if len(name.encode(errors="replace")) > limits.NAME_BYTES:
        raise Unreadable(f"the {field} is longer than the limit of {limits.NAME_BYTES:,} bytes.")
    return name


def _plain(value: Any, depth: int) -> Any:
    """The value as JSON can hold it."""
    if depth < 0:
        raise Unreadable(f"a field is nested more than {limits.NESTING} deep.")
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {str(key): _plain(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, depth - 1) for item in value]
    return value.isoformat() if isinstance(value, date | time) else str(value)
