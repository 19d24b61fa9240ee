"""Add, replace and forget articles."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from causal_etl.records import Article, Place, Refusal
from causal_etl.store.database import Database, storable

_COLUMNS = ("id", "source", "url", "title", "body", "published_at", "partial", "meta")
_LONGEST_ID = 2000  # bytes: what fits in an index entry


class _Holder(NamedTuple):
    source: str
    url: str | None
    partial: bool


def save(db: Database, articles: Sequence[Article]) -> tuple[Counter[str], list[Refusal]]:
    """Store a batch. Counts what was `added`, `replaced`, `unchanged` and `forgotten`."""
    counts: Counter[str] = Counter()
    refusals = []
    accepted: dict[str, Article] = {}
    with db.transaction():
        db.lock("articles")
        query = "SELECT id, source, url, partial FROM articles WHERE id = ANY(%s)"
        holders = {id_: _Holder(*rest) for id_, *rest in db.table(query, [[a.id for a in articles]])[1]}
        stored = set(holders)
        forgotten = _forgotten(db, articles)
        for article in articles:
            id_ = storable(article.id)
            holder = holders.get(id_)
            if forgotten and not forgotten.isdisjoint(_names(article)):
                counts["forgotten"] += 1
            elif reason := _objection(article, holder):
                refusals.append(Refusal(article.place or Place(article.url or "input"), reason))
            elif not (holder and article.partial and not holder.partial):
                accepted[id_] = article
                holders[id_] = _Holder(storable(article.source), storable(article.url), article.partial)
        counts["added"] = len(accepted.keys() - stored)
        counts["replaced"] = _upsert(db, accepted.values()) - counts["added"]
    counts["unchanged"] = len(articles) - len(refusals) - counts.total()
    return counts, refusals


def _names(article: Article) -> list[tuple[str, str | None]]:
    return [("id", article.id), ("url", article.url), ("source", article.source)]


def _forgotten(db: Database, articles: Sequence[Article]) -> set[tuple[str, str]]:
    if not db.value("SELECT true FROM forgotten LIMIT 1"):
        return set()
    values = list({value for article in articles for _, value in _names(article) if value})
    return set(db.table("SELECT kind, value FROM forgotten WHERE value = ANY(%s)", [values])[1])


def _objection(article: Article, holder: _Holder | None) -> str | None:
    if article.published_at is None:
        return "it has no date. Give it a `published` field."
    if len(article.id.encode(errors="replace")) > _LONGEST_ID:
        return f"its id or URL is longer than {_LONGEST_ID} bytes. Give it a shorter `id`."
    if holder is None or (article.url and article.url == holder.url):
        return None
    if holder.source != storable(article.source):
        return f'the id "{article.id}" is held by an article from "{holder.source}". Give each source its own ids.'
    if article.url and holder.url:
        return f'the id "{article.id}" is held by the article at {holder.url}. Give each article its own id.'
    return None


def _upsert(db: Database, articles: Iterable[Article]) -> int:
    columns = ", ".join(_COLUMNS)
    old, new = (", ".join(f"{table}.{name}" for name in _COLUMNS) for table in ("articles", "excluded"))
    db.execute(f"CREATE TEMP TABLE arriving AS SELECT {columns} FROM articles WITH NO DATA")
    db.copy("arriving", [{name: getattr(article, name) for name in _COLUMNS} for article in articles])
    written = db.execute(
        f"INSERT INTO articles ({columns}) SELECT * FROM arriving "
        f"ON CONFLICT (id) DO UPDATE SET ({columns}) = ({new}) WHERE ({old}) IS DISTINCT FROM ({new})"
    )
    db.execute("DROP TABLE arriving")
    return written


def note_refusals(db: Database, reread: Iterable[str], refusals: Sequence[Refusal]) -> None:
    """List refused input. What was listed for the files in `reread` goes, since it may have been mended."""
    with db.transaction():
        db.execute("DELETE FROM refused WHERE file = ANY(%s)", [list(reread)])
        db.copy("refused", [{"file": r.place.file, "row": r.place.row, "reason": r.reason} for r in refusals])


def forget(db: Database, ids: Sequence[str], sources: Sequence[str]) -> int:
    """Remove articles, and bar them from coming back. Gives their number."""
    with db.transaction():
        db.lock("articles")
        removed = db.rows(
            "DELETE FROM articles WHERE id = ANY(%(ids)s) OR url = ANY(%(ids)s) OR source = ANY(%(sources)s) "
            "RETURNING id, url",
            {"ids": list(ids), "sources": list(sources)},
        )
        barred = {("source", source) for source in sources} | {(kind, id_) for id_ in ids for kind in ("id", "url")}
        barred |= {("url", row["url"]) for row in removed}
        # A forgotten source's ids are free for another source to use.
        barred |= {("id", row["id"]) for row in removed if row["url"] in ids}
        barred -= set(db.table("SELECT kind, value FROM forgotten")[1])
        db.copy("forgotten", [{"kind": kind, "value": value} for kind, value in barred if value])
    return len(removed)
