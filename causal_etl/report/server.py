"""The explorer's own web server. It listens on loopback, and answers only to its own name."""

import re
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from causal_etl.errors import CausalEtlError
from causal_etl.report.explorer import Explorer, refusal
from causal_etl.settings import Settings

# A hostile page can point its own name at 127.0.0.1, but its requests still carry that name.
# Any port will do, since an SSH tunnel may change it.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?", re.IGNORECASE)


class Server(ThreadingHTTPServer):
    """Port 0 takes any free one."""

    request_queue_size = 64

    def __init__(self, settings: Settings, port: int) -> None:
        self.explorer = Explorer(lambda: settings)
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise CausalEtlError(
                f"Cannot listen on port {port}: {error.strerror}. Choose another with --port."
            ) from error

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}/"


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 30

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        if _OWN_HOST.fullmatch(self.headers.get("Host", "")):
            response = self.server.explorer.respond(path.removeprefix("/"), query)
        else:
            response = refusal(HTTPStatus.FORBIDDEN, f"This server answers only as {self.server.url}")
        with suppress(ConnectionError):  # the page drops a request that a newer one has overtaken
            self.send_response(response.status)
            for name, value in (response.headers | {"Content-Length": str(len(response.body))}).items():
                self.send_header(name, value)
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(response.body)

    do_HEAD = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        """What an analyst searches for is not for a log."""
