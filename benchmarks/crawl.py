"""1,000 real pages crawled from loopback into Postgres, beside the page reader alone on the same cores."""

import asyncio
import multiprocessing
import socket
import sys
import tempfile
from pathlib import Path

from benchmarks.common import timed
from causal_etl.ingest.pages import read_page
from causal_etl.pipeline.crawl import crawl
from causal_etl.pipeline.workers import parallel_map
from causal_etl.settings import Feed, Settings
from causal_etl.store import connect

PAGES = 1000
ROUNDS = 3


def serve(listener, pages):
    """As little as a server can do, since it shares the cores with the crawler."""
    entry = "<item><link>/{0}</link><pubDate>2011-03-11</pubDate></item>"
    feed = f"<rss><channel>{''.join(map(entry.format, range(PAGES)))}</channel></rss>".encode()
    bodies = {b"/feed": feed} | {b"/%d" % number: page for number, page in enumerate(pages)}

    class Answer(asyncio.Protocol):
        def connection_made(self, transport):
            self.transport = transport

        def data_received(self, data):
            body = bodies.get(data.split()[1], b"")
            head = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n" % len(body)
            self.transport.write(head + body)

    async def run():
        await (await asyncio.get_running_loop().create_server(Answer, sock=listener)).serve_forever()

    asyncio.run(run())


def read_all(pages):
    return [read_page(page) for page in pages]


def main(folder):
    saved = [path.read_bytes() for path in sorted(Path(folder, "web", "pages").iterdir())]
    pages = [saved[number % len(saved)] for number in range(PAGES)]
    listener = socket.create_server(("127.0.0.1", 0))
    feed = Feed(f"http://127.0.0.1:{listener.getsockname()[1]}/feed")
    multiprocessing.get_context("spawn").Process(target=serve, args=(listener, pages), daemon=True).start()
    for _ in range(ROUNDS):
        with timed() as alone:
            list(parallel_map(read_all, (pages[start : start + 10] for start in range(0, PAGES, 10))))
        with tempfile.TemporaryDirectory() as home, connect(Settings(home=home, crawl_delay=0)) as db, timed() as whole:
            counts, failures = crawl(db, db.settings, [feed])
        assert (counts["added"], failures) == (PAGES, []), (counts, failures[:3])
        print(
            f"reader alone {PAGES / alone.wall:.0f} pages/s, crawl {PAGES / whole.wall:.0f} pages/s: "
            f"{alone.wall / whole.wall:.0%} of its pace by wall time, {alone.cpu / whole.cpu:.0%} by CPU time "
            f"({alone.cpu:.1f} s and {whole.cpu:.1f} s)"
        )


if __name__ == "__main__":
    main(sys.argv[1])
