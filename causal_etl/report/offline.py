"""The report: the explorer's page with its answers inside, in one file of bounded size."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import msgspec

from causal_etl.report import page, views
from causal_etl.report.files import replacing
from causal_etl.store import Database, explore
from causal_etl.store.answers import Filters
from causal_etl.store.database import Row

_BYTES = 4_800_000
_PAIRS_OF_AN_EDGE = 10
_LISTED = 100
_GRAPHS = 60
_EDGES = 10_000


def write_report(
    db: Database, path: str | Path, from_day: date | None = None, to_day: date | None = None, **filters: Any
) -> Row:
    """`filters` are the other fields of `Filters`. Gives the report's summary, which says what it holds."""
    with replacing(path) as stream:
        with explore.reading(db):
            held = _gather(db, Filters(from_day, to_day, **filters))
        stream.write(page.render(held).encode())
    return held["summary"]


def _gather(db: Database, filters: Filters) -> Row:
    request = views.Request(filters, limit=_LISTED, pairs_kept=_PAIRS_OF_AN_EDGE)
    summary: Row = views.summary(db, request) | {"outlets": [], "filters": msgspec.to_builtins(filters)}
    room = _Room(db, _BYTES - len(page.render({"summary": summary}).encode()))
    overview = views.overview(db, request)
    edges = explore.best_edges(db, filters, _EDGES, _PAIRS_OF_AN_EDGE)
    # A walk takes some milliseconds, so only the busiest events get one. The page shows one step round the others.
    busiest = views.support_of_events(edges).most_common(_GRAPHS)
    graphs = [{"event": event} | views.graph(db, replace(request, phrase=event)) for event, _ in busiest]
    held: Row = {
        "overview": overview | {"edges": room.take(overview["edges"], 0.1)},
        "links": {name: room.take(links, 0.1) for name, links in views.links(db, request).items()},
        "topics": room.take(views.topics(db, request), 0.1),
        "chains": room.take(views.chains(db, request), 0.2),
        "stories": room.take(views.stories(db, request), 0.25),
        "graphs": room.take(graphs, 0.4),
        "edges": room.take(edges, 1),
    }
    counts = {name: len(held[name]) for name in ("chains", "stories", "graphs", "edges")}
    summary["held"] = counts | {"all_edges": edges[0]["total"] if edges else 0, "pairs_of_an_edge": _PAIRS_OF_AN_EDGE}
    return held | {"summary": summary, "evidence": room.quotes}


class _Room:
    """The bytes that are left, and the sentences of all that was let in: nothing is held without its evidence."""

    def __init__(self, db: Database, size: int) -> None:
        self._db = db
        self._left = size
        self.quotes: dict[str, Row] = {}

    def take(self, items: list[Row], share: float) -> list[Row]:
        """The first items, as many as fit in this share of what is left."""
        wanted = {pair for item in items for pair in _pair_ids(item)} - self.quotes.keys()
        fetched = views.evidence(self._db, views.Request(pair_ids=tuple(sorted(wanted))))
        floor = self._left * (1 - share)
        for count, item in enumerate(items):
            quotes = {pair: fetched[pair] for pair in _pair_ids(item) if pair in fetched and pair not in self.quotes}
            size = len(page.embedded([item, quotes]).encode())
            if self._left - size < floor:
                return items[:count]
            self._left -= size
            self.quotes |= quotes
        return items


def _pair_ids(item: Row) -> Iterator[str]:
    """The pairs that an edge, a chain, a link or a graph rests on."""
    for part in (item, *item.get("causes", ()), *item.get("effects", ())):
        yield from part.get("pair_ids", ())
        yield from (part[end] for end in ("from_pair", "to_pair") if end in part)
