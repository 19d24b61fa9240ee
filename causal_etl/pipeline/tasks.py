"""What each task of the DAGs does. Tasks are told days and give back days and counts; the data stays in Postgres."""

import time
from collections import Counter
from collections.abc import Callable, Sequence, Sized
from datetime import date, datetime, timedelta
from functools import partial
from itertools import chain
from math import ceil
from typing import Any, Literal, NamedTuple, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from causal_etl.errors import CausalEtlError
from causal_etl.pipeline import stages
from causal_etl.pipeline.archives import read_archives
from causal_etl.pipeline.check import CheckFailed, examine
from causal_etl.pipeline.crawl import Summary, crawl, feeds_by_host
from causal_etl.pipeline.extract import count_lacking, extract, window_days
from causal_etl.pipeline.load import load
from causal_etl.pipeline.run import DayState, day_states, plan
from causal_etl.pipeline.stories import stories
from causal_etl.pipeline.window import Window, open_window
from causal_etl.pipeline.workers import batches
from causal_etl.records import TOKYO
from causal_etl.store import Database, days, scheduling

T = TypeVar("T")
Log = Callable[[str], object]

_RECENT = timedelta(31)
_MOST_TASKS = 256  # Airflow maps a task at most 1,024 times
_DAY_ARTICLES = 200  # what a day costs beside its articles
_WARNINGS_SHOWN = 20


class Shard(NamedTuple):
    day: date
    number: int
    of: int
    texts: int


class Request(Struct, frozen=True, forbid_unknown_fields=True):
    """What a task is told: first of its run, then of its own part in it."""

    day: date = date.max
    kind: Literal["latest", "named", "backfill"] = "named"
    rebuild: bool = False
    shard_size: int = 20_000

    batches: list[list[date]] = []
    days: list[date] = []
    shards: list[Shard] = []
    host: str = ""


def _list_hosts(db: Database, request: Request, log: Log) -> list[dict[str, str]]:
    return [{"host": host} for host in feeds_by_host(db.settings)]


def _crawl_host(db: Database, request: Request, log: Log) -> Counter[str]:
    return _report(crawl(db, db.settings, feeds_by_host(db.settings).get(request.host, [])), log)


def _ingest(db: Database, request: Request, log: Log) -> list[list[date]]:
    """Store what the archives and feeds hold, and give the days that the run must do, in batches."""
    started = time.perf_counter()
    counts = _report(read_archives(db), log) if db.settings.archives else Counter()
    if db.settings.feeds and request.kind == "latest":  # for the day's last minutes, which no crawl has yet seen
        counts += _report(crawl(db, db.settings), log)
    elif db.settings.feeds:
        window = window_days(db, [request.day])
        scheduling.note_archive_days(db, window[:-1])
        counts += _report(crawl(db, db.settings, None, window[0], request.day), log)
    days.note_stage(db, request.day, "ingest", counts["added"] + counts["replaced"], time.perf_counter() - started)

    planned = _plan(db, request, log)
    log(f"Days to do: {', '.join(str(state.day) for state in planned) or 'none'}.")
    packed = _packed(planned, lambda state: state.articles + _DAY_ARTICLES, request.shard_size)
    return [[state.day for state in batch] for batch in packed]


def _report(summary: Summary, log: Log) -> Counter[str]:
    for failure in summary.failures[:_WARNINGS_SHOWN]:
        log(f"Warning: {failure}")
    log(_listed(summary.counts))
    return summary.counts


def _plan(db: Database, request: Request, log: Log) -> list[DayState]:
    own = plan(db, request.day, request.day, request.rebuild)
    if request.kind != "latest":
        return own
    stale = plan(db)
    old = {day for day in scheduling.archive_days(db) if day < request.day - _RECENT}
    if waiting := [state for state in stale if state.day in old and not state.published]:
        log(f"{len(waiting):,} days of the archives, {waiting[0].day} to {waiting[-1].day}, wait for a backfill.")
    return sorted({*own, *stale} - {*waiting}, key=lambda state: state.day)


def _split(db: Database, request: Request, log: Log) -> list[dict[str, list[Shard]]]:
    """Share out the texts that the days' windows lack. Runs whose windows overlap cut a day into the same shards."""
    articles = {state.day: state.articles for state in day_states(db)}
    shards = []
    alone = _day_by_day(db)
    for day in window_days(db, chain(*request.batches)):
        if lacking := count_lacking(alone, [day]):
            parts = ceil(articles.get(day, lacking) / request.shard_size)
            shards += [Shard(day, number, parts, ceil(lacking / parts)) for number in range(parts)]
    # Cut at half a shard, so that the shards of a large day each get a task.
    return [{"shards": batch} for batch in _packed(shards, lambda shard: shard.texts, ceil(request.shard_size / 2))]


def _extract(db: Database, request: Request, log: Log) -> dict[str, int]:
    texts = 0
    alone = _day_by_day(db)
    for day, number, of, _ in request.shards:
        # Another run may want the same shard: it waits, and then finds nothing lacking.
        with scheduling.holding(alone, f"extract {day} {number}/{of}"):
            done = extract(alone, [day], number, of)
        log(f"{day}, shard {number + 1} of {of}: {done:,} texts.")
        texts += done
    return {"texts": texts}


def _stage(stage: Callable[[Window], Sized], db: Database, request: Request, log: Log) -> dict[str, int]:
    counts = {str(day): len(stage(open_window(db, day))) for day in request.days}
    for day, count in counts.items():
        log(f"{day}: {count:,}.")
    return counts


def _load(db: Database, request: Request, log: Log) -> dict[str, Any]:
    published = []
    counts: Counter[str] = Counter()
    for day in request.days:
        if (loaded := load(open_window(db, day))) is not None:
            published.append(day)
            counts.update(loaded)
            log(f"{day}: {_listed(loaded)}")
    days.refresh_statistics(db, counts["pairs"])
    # Today's articles are still arriving, and tomorrow's run will do it.
    if overtaken := [day for day in request.days if day not in published and day < datetime.now(TOKYO).date()]:
        raise CausalEtlError(f"The articles of {overtaken[0]} changed while it was loaded. A retry takes them in.")
    return {"days": published, **counts}


def _check(db: Database, request: Request, log: Log) -> dict[str, int]:
    failures, warnings = examine(db, request.day, list(chain(*request.batches)), feeds=request.kind != "backfill")
    for warning in warnings:
        log(f"Warning: {warning}")
    if failures:
        raise CheckFailed(" ".join(failures))
    return {"warnings": len(warnings)}


TASKS: dict[str, Callable[[Database, Request, Log], Any]] = {
    "list_hosts": _list_hosts,
    "crawl": _crawl_host,
    "ingest": _ingest,
    "split": _split,
    "tokenize_and_extract": _extract,
    "stories": partial(_stage, stories),
    "topics": partial(_stage, stages.topics),
    "link": partial(_stage, stages.link),
    "load": _load,
    "check": _check,
}


def _day_by_day(db: Database) -> Database:
    """The same connection, on which a day's window is that day alone."""
    return Database(db.raw, replace(db.settings, window_days=1))


def _packed(items: Sequence[T], weight: Callable[[T], int], size: int) -> list[list[T]]:
    return list(batches(items, weight, max(size, sum(map(weight, items)) // _MOST_TASKS)))


def _listed(counts: dict[str, int]) -> str:
    return (", ".join(f"{count:,} {name}" for name, count in counts.items() if count) or "Nothing new") + "."
