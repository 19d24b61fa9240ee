"""Choose the entries of a feed, sitemap or index that a crawl should follow."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from urllib.parse import urlsplit

from causal_etl.ingest.feeds import Entry, Listing
from causal_etl.records import TOKYO

# With no days named, a crawl wants the news, not a site's whole history.
NEWEST = {"index": 10, "sitemap": 1000, "feed": None}
EDITED_WITHIN = timedelta(days=30)

_SLACK = timedelta(days=1)  # an address or a bare lastmod may count its days in another zone
_DATED = re.compile(r"(?<!\d)((?:19|20)\d\d)[-/_]?(0[1-9]|1[0-2])(?:[-/_]?(0[1-9]|[12]\d|3[01]))?(?!\d)")


@dataclass(frozen=True, slots=True)
class Days:
    """Both ends are included."""

    first: date = date.min
    last: date = date.max

    @property
    def named(self) -> bool:
        return self != Days()

    def meet(self, first: date, last: date) -> bool:
        return first <= self.last and self.first <= last

    def allow(self, moment: datetime | None) -> bool:
        """An article whose time is not known yet may be of any day."""
        return moment is None or self.first <= _day(moment) <= self.last


def choose(listing: Listing, days: Days) -> list[Entry]:
    entries = [entry for entry in listing.entries if entry.link or listing.kind == "feed"]
    if days.named:
        wanted = _may_list if listing.kind == "index" else _may_be_of
        return [entry for entry in entries if wanted(entry, days)]
    return sorted(entries, key=_latest_day, reverse=True)[: NEWEST[listing.kind]]


def _may_list(sitemap: Entry, days: Days) -> bool:
    if period := _period(sitemap.link):
        return days.meet(*period)
    return not sitemap.updated or days.meet(date.min, _day(sitemap.updated) + _SLACK)


def _may_be_of(entry: Entry, days: Days) -> bool:
    if entry.published:
        return days.allow(entry.published)
    edited = entry.updated and (_day(entry.updated) - EDITED_WITHIN, _day(entry.updated) + _SLACK)
    hints = [hint for hint in (_period(entry.link), edited) if hint]
    return not hints or any(days.meet(*hint) for hint in hints)


def _latest_day(entry: Entry) -> date:
    moment, period = entry.published or entry.updated, _period(entry.link)
    return _day(moment) if moment else period[1] if period else date.min


def _period(url: str | None) -> tuple[date, date] | None:
    """The day or month in an address such as /2011/03/11/ or sitemap-201103.xml."""
    if not (found := _DATED.search("?".join(urlsplit(url or "")[2:4]))):
        return None
    year, month = int(found[1]), int(found[2])
    length = monthrange(year, month)[1]
    first, last = (min(int(found[3] or end), length) for end in (1, length))
    return date(year, month, first) - _SLACK, date(year, month, last) + _SLACK


def _day(moment: datetime) -> date:
    return moment.astimezone(TOKYO).date()
