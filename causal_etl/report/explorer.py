"""The live explorer as a function from an address to a response, for `serve` and for the Airflow plugin."""

import re
import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from http import HTTPStatus
from typing import Annotated, Any
from urllib.parse import parse_qsl

import msgspec
from msgspec import Meta

from causal_etl.errors import CausalEtlError
from causal_etl.records import Kind, Modality
from causal_etl.report import page
from causal_etl.report.cells import to_json
from causal_etl.report.views import VIEWS, Request
from causal_etl.settings import Settings
from causal_etl.store import connect, explore
from causal_etl.store.answers import Filters

_CONNECTIONS = 4
_SECONDS = 20
_LISTS = ("kind", "modality", "pair")


class _Query(msgspec.Struct, rename={"from_day": "from", "to_day": "to"}):
    """The parameters of an address. The page's own address uses the same names."""

    q: Annotated[str, Meta(max_length=500)] | None = None
    event: Annotated[str, Meta(pattern="^e[0-9a-f]{16}$")] | None = None
    from_day: date | None = None
    to_day: date | None = None
    kind: list[Kind] | None = None
    modality: list[Modality] | None = None
    source: str | None = None
    confidence: Annotated[float, Meta(ge=0, le=1)] | None = None
    depth: Annotated[int, Meta(ge=1, le=4)] = Request.depth
    breadth: Annotated[int, Meta(ge=1, le=30)] = Request.breadth
    pair: Annotated[tuple[str, ...], Meta(max_length=200)] = ()

    def __post_init__(self) -> None:
        if self.from_day and self.to_day and self.from_day > self.to_day:
            raise ValueError(f"the first day, {self.from_day}, is after the last, {self.to_day}")


@dataclass(frozen=True)
class Response:
    status: int
    body: bytes
    content_type: str = "application/json"

    @property
    def headers(self) -> dict[str, str]:
        return {
            "Content-Type": self.content_type,
            "Content-Security-Policy": page.policy(live=True) + "; frame-ancestors 'self'",
            "Cache-Control": "no-store",
            "Cross-Origin-Resource-Policy": "same-origin",
            "Referrer-Policy": "no-referrer",
            "X-Content-Type-Options": "nosniff",
        }


def refusal(status: int, reason: str) -> Response:
    return Response(status, to_json({"detail": reason}).encode())


class Explorer:
    """Safe to call from many threads. Each answer has a connection of its own, so a restart of Postgres costs none."""

    def __init__(self, settings: Callable[[], Settings]) -> None:
        self._settings = settings
        self._connections = threading.BoundedSemaphore(_CONNECTIONS)

    def respond(self, path: str, query: str) -> Response:
        """`path` is relative to the page: "" or "api/VIEW"."""
        if not path:
            return Response(HTTPStatus.OK, page.render().encode(), "text/html; charset=utf-8")
        folder, _, view = path.partition("/")
        if folder != "api" or view not in VIEWS:
            return refusal(HTTPStatus.NOT_FOUND, "There is no such page.")
        try:
            request = _request(query)
        except msgspec.ValidationError as error:
            cause = re.sub(r"(.*) - at `\$\.(\w+).*", r"\2: \1", str(error))
            return refusal(HTTPStatus.BAD_REQUEST, f"The address cannot be used ({cause}).")
        if not self._connections.acquire(timeout=_SECONDS):
            return refusal(HTTPStatus.SERVICE_UNAVAILABLE, "The explorer is busy. Try again.")
        try:
            with connect(self._settings()) as db, explore.reading(db, _SECONDS):
                return Response(HTTPStatus.OK, to_json(VIEWS[view](db, request)).encode())
        except CausalEtlError as error:
            return refusal(HTTPStatus.SERVICE_UNAVAILABLE, str(error))
        finally:
            self._connections.release()


def _request(query: str) -> Request:
    values: dict[str, Any] = {name: text.split(",") if name in _LISTS else text for name, text in parse_qsl(query)}
    asked = msgspec.convert(values, _Query, strict=False)
    filters = Filters(
        asked.from_day,
        asked.to_day,
        modalities=asked.modality,
        kinds=asked.kind,
        sources=[asked.source] if asked.source else None,
        min_confidence=asked.confidence,
    )
    return Request(filters, asked.event or asked.q, asked.depth, asked.breadth, pair_ids=asked.pair)
