"""The crawl command."""

import sys
from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING

import click

from causal_etl.cli.common import app, day_range, open_database, say
from causal_etl.cli.output import progress_bars

if TYPE_CHECKING:
    from causal_etl.settings import Feed
    from causal_etl.store import Database

_FAILURES_SHOWN = 20
_COUNTS = {
    "Feeds": {"feeds": "tried", "failed feeds": "failed"},
    "Pages": {"pages": "tried", "failed pages": "failed", "skipped pages": "skipped"},
    "Articles": {name: name for name in ("added", "replaced", "unchanged", "forgotten", "refused")},
}


@app.command()
@click.option("--feed", "urls", multiple=True, metavar="URL", help="A feed or sitemap, in place of the settings' own.")
@day_range
def crawl(urls: tuple[str, ...], from_day: date | None, to_day: date | None) -> None:
    """Store the articles that the feeds list. The next `run` does their days.

    With --from or --to, only those days' articles are stored, and sitemaps are followed as far back as they go.
    """
    from causal_etl.ingest.urls import shown, web_link
    from causal_etl.settings import Feed, load_settings

    declared = {feed.url: feed for feed in load_settings().feeds}
    feeds = [declared.get(url) or Feed(url) for url in urls or declared]
    if not feeds:
        raise click.UsageError("No feeds are set. Give --feed URL, or add [[feeds]] with a url to causal-etl.toml.")
    for url in urls:
        if not web_link(url):
            raise click.UsageError(f"{shown(url)} is not a valid http or https address. `ingest` reads a saved feed.")
    with open_database() as db:
        whole = crawl_feeds(db, feeds, from_day, to_day)
    sys.exit(not whole)


def crawl_feeds(db: "Database", feeds: "Sequence[Feed] | None", from_day: date | None, to_day: date | None) -> bool:
    """Crawl with a progress bar and a closing summary. False if anything failed."""
    from causal_etl.pipeline import crawl as pipeline

    if not (feeds or db.settings.feeds):
        return True
    with progress_bars() as progress:
        counts, failures = pipeline.crawl(db, db.settings, feeds, from_day, to_day, progress)
    for failure in failures[:_FAILURES_SHOWN]:
        say(failure)
    if len(failures) > _FAILURES_SHOWN:
        say(f"And {len(failures) - _FAILURES_SHOWN:,} more: see the tables feed_status, crawl_pages and refused.")
    for heading, labels in _COUNTS.items():
        listed = ", ".join(f"{counts[name]:,} {label}" for name, label in labels.items() if counts[name])
        say(f"{heading}: {listed or 'nothing new'}.")
    return not failures
