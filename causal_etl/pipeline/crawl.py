"""The crawl stage: from the feeds in the settings to stored articles."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from causal_etl.ingest.urls import host_of, shown
from causal_etl.pipeline.workers import Progress, no_progress
from causal_etl.records import Refusal, digest
from causal_etl.settings import Feed, Settings
from causal_etl.store import Database
from causal_etl.store import crawl as state
from causal_etl.store.database import Row


class Summary(NamedTuple):
    counts: Counter[str]
    """`feeds`, `failed feeds`, `pages`, `failed pages` and `skipped pages`, beside what `ingest` counts."""
    failures: list[Refusal]


def crawl(
    db: Database,
    settings: Settings,
    feeds: Sequence[Feed] | None = None,
    from_day: date | None = None,
    to_day: date | None = None,
    progress: Progress = no_progress,
) -> Summary:
    """Store what the feeds list. With days it is a backfill: only their articles, however far back they are listed."""
    # Imported here so that `status` and the DAG's parser do not load the HTTP client.
    from causal_etl.ingest.sitemaps import Days
    from causal_etl.pipeline.crawler import Crawler

    feeds = list({feed.url: feed for feed in (settings.feeds if feeds is None else feeds)}.values())
    days = Days(from_day or date.min, to_day or date.max)
    # A backfill takes turns of its own: the hourly crawl cannot wait days for it.
    with state.turn(db, (f"{host_of(feed.url)} {days.named}" for feed in feeds)):
        return Summary(*Crawler(db, settings, days, progress).run(feeds))


def feeds_by_host(settings: Settings) -> dict[str, list[Feed]]:
    """Groups that may be crawled at the same time. The keys are safe to show; the feeds' URLs may not be."""
    groups: dict[str, list[Feed]] = {}
    for feed in settings.feeds:
        groups.setdefault(host_of(shown(feed.url)) or "invalid", []).append(feed)
    return dict(sorted(groups.items()))


def feed_health(db: Database, settings: Settings) -> list[Row]:
    """`feed_status` for the feeds in the settings, with `quiet`: nothing new for `quiet_hours`."""
    return state.health(db, {digest(feed.url): shown(feed.url) for feed in settings.feeds}, settings.quiet_hours)
