"""A news site on loopback, and look-alikes of what such sites serve."""

import threading
import time
from contextlib import suppress
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

BODY = "大雪のため、県内の列車が始発から運休した。\n運休の影響で、駅は通勤客で混雑した。"
WHEN = "Fri, 11 Mar 2011 14:46:00 +0900"


def page(body=BODY, title="大雪で運休", published="2011-03-11T14:46:00+09:00", head="", after=""):
    paragraphs = "".join(f"<p>{line}</p>" for line in body.splitlines())
    when = f'<meta property="article:published_time" content="{published}">' if published else ""
    return (
        f'<!DOCTYPE html><html><head><meta charset="utf-8"><title>{title}｜架空新聞</title>{when}{head}</head><body>'
        f'<nav><a href="/">トップ</a></nav><main><h1>{title}</h1><div class="text">{paragraphs}</div>{after}</main>'
        "<footer><p>記事の無断転載を禁じます。</p></footer></body></html>"
    )


def item(link, title="大雪で運休", teaser="大雪のため…", when=WHEN, more=""):
    return (
        f"<item><title>{title}</title><link>{escape(link)}</link><description>{teaser}</description>"
        f"<pubDate>{when}</pubDate>{more}</item>"
    )


def rss(*items):
    return (
        '<?xml version="1.0"?><rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/">'
        f"<channel><title>架空新聞</title>{''.join(items)}</channel></rss>"
    )


def sitemap(entries, root="urlset", tag="url"):
    """`entries` maps each address to the XML beside it."""
    listed = "".join(f"<{tag}><loc>{escape(url)}</loc>{more}</{tag}>" for url, more in entries.items())
    return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{listed}</{root}>'


def answer(status, body=b"", **headers):
    def send(handler):
        data = body.encode() if isinstance(body, str) else body
        handler.send_response(status)
        for name, value in ({"Content_Type": "text/html", "Content_Length": len(data)} | headers).items():
            handler.send_header(name.replace("_", "-"), value)
        handler.end_headers()
        handler.wfile.write(data)

    return send


def in_turn(*routes):
    """Answers with each in turn, and then always with the last."""
    left = list(routes)
    return lambda handler: _serve(left.pop(0) if len(left) > 1 else left[0], handler)


def tagged(body, tag='"1"'):
    return lambda h: _serve(answer(304) if h.headers["If-None-Match"] == tag else answer(200, body, ETag=tag), h)


def hang(handler):
    handler.server.closing.wait(60)
    handler.close_connection = True


def drip(handler):
    answer(200, "<", Content_Length=100_000)(handler)
    while not handler.server.closing.wait(0.05):
        handler.wfile.write(b" ")


def cut_off(handler):
    answer(200, page()[:-80], Content_Length=100_000)(handler)
    handler.close_connection = True


def _serve(route, handler):
    (route if callable(route) else answer(200, route))(handler)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server
        site.log.append(SimpleNamespace(path=self.path, headers=self.headers, at=time.time()))
        _serve(site.routes.get(self.path) or site.routes.get(self.path.partition("?")[0], answer(404)), self)

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    def __init__(self, address="127.0.0.1"):
        super().__init__((address, 0), _Handler)
        self.routes, self.log, self.closing = {}, [], threading.Event()
        self.url = f"http://{address}:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def hits(self, path):
        return [request for request in self.log if request.path.partition("?")[0] == path]

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
