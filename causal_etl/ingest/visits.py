"""One try at a queued page: what to store, and when to come back."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from causal_etl.ingest.feeds import Entry
from causal_etl.ingest.fields import Record
from causal_etl.ingest.http import TryAgain
from causal_etl.ingest.limits import Unreadable
from causal_etl.ingest.polite import Disallowed, Fetcher, Postponed, Request
from causal_etl.ingest.readers import Readers
from causal_etl.ingest.saved import entry_record, page_record
from causal_etl.ingest.sitemaps import Days
from causal_etl.ingest.urls import host_of, shown
from causal_etl.ingest.web import NotAPage, fetch_article
from causal_etl.records import Place, Refusal

# The hours to wait after each failure, before giving up. Even a 404 may only be a cache that lags behind the feed.
PASSING_WAITS = (0, 0, 0, 1, 2, 4, 8, 24, 24, 48, 96)
LASTING_WAITS = (0, 6)
# Most corrections come early, and many never show in the feed.
SECOND_LOOK = timedelta(hours=12)
FRESH = timedelta(days=2)


class Outcome(NamedTuple):
    row: dict[str, Any]
    record: Record | None = None
    failure: Refusal | None = None
    skipped: bool = False


async def visit(
    fetcher: Fetcher, readers: Readers, row: Mapping[str, Any], entry: Entry | None, login: str, days: Days
) -> Outcome:
    """`row` is from `crawl_pages`, and `entry` is the page's entry if it is still listed."""
    request = Request(row["link"], row["trusted"], login, row["validators"])
    title = (entry.title if entry else row["title"]) or ""
    try:
        response, page, later_error = await fetch_article(fetcher, readers, request, title)
    except Unreadable as error:
        return _failed(row, None if row["was_read"] else _teaser(entry, days), error)
    done = {**row, "due_at": None, "attempts": 0, "error": None}
    if page is None:
        return Outcome(done)

    published = row["published_at"] or page.published or (entry.updated if entry and entry.title else None)
    if not published:
        return _failed(row, None, Unreadable("neither the feed nor the page gives a date with a year."))
    if not days.allow(published):
        return Outcome({**row, "published_at": published}, skipped=True)  # left for a backfill of its own day
    # An article stays at the address where its teaser was stored, or it would be there twice.
    url = row["article_url"] or page.url
    record = {**page_record(page), "url": url, "source": host_of(url), "published": published}
    read = {"was_read": True, "published_at": published, "article_url": url}
    if later_error:
        return _failed({**row, **read}, record, later_error)
    now = datetime.now(UTC)
    again = now + SECOND_LOOK if not row["was_read"] and now - published < FRESH else None
    return Outcome(done | read | {"due_at": again, "validators": response.validators}, record)


def _teaser(entry: Entry | None, days: Days) -> Record | None:
    moment = entry and (entry.published or entry.updated)
    return entry_record(entry) if entry and moment and days.allow(moment) and (entry.text or entry.title) else None


def _failed(row: Mapping[str, Any], record: Record | None, error: Unreadable) -> Outcome:
    new = {**row, "error": str(error), "article_url": row["article_url"] or (row["url"] if record else None)}
    if isinstance(error, Postponed):
        return Outcome(new, record, Refusal(Place(host_of(row["url"])), str(error)))
    withdrawn = row["was_read"] and not record and not isinstance(error, TryAgain)  # many sites keep news only briefly
    if withdrawn or isinstance(error, Disallowed | NotAPage):
        return Outcome(new | {"due_at": None}, record, skipped=True)
    waits = (PASSING_WAITS if isinstance(error, TryAgain) else LASTING_WAITS)[row["attempts"] :]
    # The row's own time is the database's, whose clock decides what is due.
    due_at = (datetime.now(UTC) + timedelta(hours=waits[0]) if waits[0] else row["due_at"]) if waits else None
    failure = Refusal(Place(shown(row["url"])), f"{error} It will {'' if waits else 'not '}be tried again.")
    return Outcome(new | {"due_at": due_at, "attempts": row["attempts"] + 1}, record, failure)
