"""One crawl. A page is queued in Postgres before it is fetched, and settled in the transaction that stores its article,
so a crawl that is killed loses nothing."""

import asyncio
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import aclosing
from dataclasses import replace
from datetime import UTC, datetime

from causal_etl.errors import CausalEtlError
from causal_etl.ingest.feeds import Entry
from causal_etl.ingest.fields import Fields, Record
from causal_etl.ingest.limits import Unreadable
from causal_etl.ingest.polite import Fetcher, Request
from causal_etl.ingest.readers import BATCH, Readers
from causal_etl.ingest.saved import entry_record
from causal_etl.ingest.sitemaps import Days, choose
from causal_etl.ingest.urls import canonical_url, host_of, shown, web_link, without_login
from causal_etl.ingest.visits import visit
from causal_etl.ingest.web import fetch_listing
from causal_etl.pipeline.ingest import ingest
from causal_etl.pipeline.workers import Progress, cores, process_pool
from causal_etl.records import Article, Place, Refusal, digest
from causal_etl.settings import Feed, Settings
from causal_etl.store import Database
from causal_etl.store import crawl as state
from causal_etl.store.database import Row

LISTINGS_OF_A_FEED = 10_000
PAGES_WORTH_A_POOL = 100
SAVE_SECONDS = 1.0


class Crawler:
    def __init__(self, db: Database, settings: Settings, days: Days, progress: Progress) -> None:
        self._db, self._settings, self._days, self._progress = db, settings, days, progress
        self._workers = settings.workers or cores()
        self._readers = Readers()
        self._fields = Fields()
        self._pauses = state.pauses(db)
        self._forgotten = state.forgotten_sources(db)
        self._taken: set[str] = set()
        self._articles: list[Article | Refusal] = []
        self._settled: list[Row] = []
        self._counts: Counter[str] = Counter()
        self._failures: dict[Refusal, None] = {}

    def run(self, feeds: Sequence[Feed]) -> tuple[Counter[str], list[Refusal]]:
        try:
            asyncio.run(self._crawl(feeds))
        except ExceptionGroup as group:
            error: Exception = group
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            if isinstance(error, BrokenProcessPool):
                raise CausalEtlError("A worker was killed while reading pages. Crawl again to go on.") from error
            raise error from None
        finally:
            if self._readers.pool:
                self._readers.pool.shutdown(cancel_futures=True)
        return +self._counts, list(self._failures)

    async def _crawl(self, feeds: Sequence[Feed]) -> None:
        self._fetcher = Fetcher(self._settings, self._pauses)
        async with aclosing(self._fetcher), asyncio.TaskGroup() as group:
            running = {group.create_task(self._crawl_feed(feed)) for feed in feeds}
            while running:
                _, running = await asyncio.wait(running, timeout=SAVE_SECONDS)
                self._save()

    async def _crawl_feed(self, feed: Feed) -> None:
        feed_id = digest(feed.url)
        state.add_feed(self._db, feed_id, shown(feed.url), feed.source)
        queue, seen, failure = deque([Request(feed.url, trusted=True, login=feed.url)]), {feed.url}, None
        while queue:
            request = queue.popleft()
            try:
                for child in await self._crawl_listing(feed, request):
                    if child.url not in seen and len(seen) <= LISTINGS_OF_A_FEED:
                        seen.add(child.url)
                        queue.append(child)
            except Unreadable as error:
                failure = Refusal(Place(shown(request.url)), str(error))
                self._failures[failure] = None
        if failure:
            state.note_error(self._db, feed_id, failure.reason if len(seen) == 1 else str(failure))
        self._counts.update({"feeds": 1, "failed feeds": int(bool(failure))})
        if not self._days.named:
            await self._crawl_pages(feed, state.due_pages(self._db, feed_id, None), {})

    async def _crawl_listing(self, feed: Feed, request: Request) -> list[Request]:
        """Store the articles of a feed or sitemap. An index gives the sitemaps to read next."""
        if not web_link(request.url):
            raise Unreadable("this is not a valid http or https address.")
        db, feed_id, backfill = self._db, digest(feed.url), self._days.named
        validators = {} if backfill else state.validators(db, digest(request.url))
        response, listing = await fetch_listing(self._fetcher, replace(request, validators=validators))
        state.note_success(db, feed_id, listing.newest(datetime.now(UTC)) if listing else None)
        if listing is None:
            return []
        entries = choose(listing, self._days)
        if listing.kind == "index":
            return [Request(entry.link, response.private, feed.url) for entry in entries if entry.link]

        teasers: dict[str, Entry] = {}
        for entry in entries:
            if entry.link and entry.needs_page:
                teasers.setdefault(canonical_url(entry.link), entry)
            elif self._days.allow(entry.published or entry.updated):
                self._keep(feed, entry_record(entry), Place(shown(request.url), entry.line))
        pages = [
            {"url": url, "link": without_login(e.link or url), "published_at": e.published, "version": e.version}
            for url, e in teasers.items()
        ]
        state.enqueue(db, feed_id, pages, response.private, backfill)
        await self._crawl_pages(feed, state.due_pages(db, feed_id, list(teasers)), teasers)
        if not backfill:
            self._save()  # first, because the next answer may be 304
            state.save_validators(db, digest(request.url), response.validators)
        return []

    async def _crawl_pages(self, feed: Feed, due: Sequence[Row], entries: Mapping[str, Entry]) -> None:
        rows = [row for row in due if self._is_wanted(feed, row)]
        self._taken.update(row["url"] for row in rows)
        if not self._readers.pool and self._workers > 1 and len(self._taken) >= PAGES_WORTH_A_POOL:
            self._readers.pool = process_pool(self._workers)

        async def work(shared: Iterator[Row]) -> None:
            for row in shared:
                await self._crawl_page(feed, row, entries.get(row["url"]))

        async with asyncio.TaskGroup() as group:
            shared = iter(rows)
            for _ in range(min(len(rows), BATCH * (2 * self._workers + 1))):
                group.create_task(work(shared))

    def _is_wanted(self, feed: Feed, row: Row) -> bool:
        source = feed.source or host_of(row["article_url"] or row["url"])
        return row["url"] not in self._taken and source not in self._forgotten and self._days.allow(row["published_at"])

    async def _crawl_page(self, feed: Feed, row: Row, entry: Entry | None) -> None:
        outcome = await visit(self._fetcher, self._readers, row, entry, feed.url, self._days)
        self._settled.append(outcome.row)
        if outcome.record:
            self._keep(feed, outcome.record, Place(shown(row["url"])))
        if outcome.failure:
            self._failures[outcome.failure] = None
        self._counts.update({"pages": 1, "failed pages": int(bool(outcome.failure)), "skipped pages": outcome.skipped})

    def _keep(self, feed: Feed, record: Record, place: Place) -> None:
        source = feed.source or record["source"] or host_of(feed.url)
        self._articles.append(self._fields.own_article({**record, "source": source}, place))

    def _save(self) -> None:
        if self._articles or self._settled:
            with self._db.transaction():
                self._counts += ingest(self._db, self._articles, self._failures.setdefault)
                state.settle(self._db, self._settled)
            self._articles, self._settled = [], []
        if self._pauses:
            state.save_pauses(self._db, self._pauses)
        if self._taken:
            self._progress("Fetching pages", self._counts["pages"], len(self._taken))
