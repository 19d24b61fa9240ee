"""Fetch as a guest should: by robots.txt, one request at a time to each host, and slower when it struggles."""

import asyncio
import time
from base64 import b64encode
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from http.client import responses
from importlib.metadata import version
from itertools import count
from urllib.parse import unquote, urlsplit

from protego import Protego

from causal_etl.ingest import limits
from causal_etl.ingest.http import Client, PrivateAddress, Response, TimedOut, TryAgain
from causal_etl.ingest.limits import Unreadable
from causal_etl.ingest.urls import web_link, without_login
from causal_etl.settings import Settings

ROBOT = "causal-etl"
TRIES = 3
REDIRECTS = 10
REQUESTS_AT_ONCE = 64
LONGEST_WAIT = 120  # seconds; a host that asks for more is left to a later crawl
LONGEST_PAUSE = 7 * 86_400
STRIKES = 20  # failures in a row that end a host's turn; a timeout counts as five


class Disallowed(Unreadable):
    """The site's robots.txt forbids it."""


class Postponed(TryAgain):
    """No request was made, because of the state of the host."""


@dataclass(frozen=True, slots=True)
class Request:
    url: str
    trusted: bool
    """The user named it, or a private address led to it, so it may be private itself."""
    login: str = ""
    """A URL whose user and password go to its own origin, and nowhere else."""
    validators: Mapping[str, str] = field(default_factory=dict)
    limit: int = limits.PAGE_BYTES


@dataclass(slots=True)
class _Host:
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    delay: float = 0.0
    last_request: float = 0.0
    strikes: int = 0


class Fetcher:
    """`pauses` holds the Unix time before which each origin wants no request, and is kept up to date."""

    def __init__(self, settings: Settings, pauses: dict[str, float]) -> None:
        contact = f" (+{' '.join(settings.contact.split())})" if settings.contact else ""
        self._client = Client(f"{ROBOT}/{version(ROBOT)}{contact}", settings.crawl_timeout)
        self._pauses = pauses
        self._hosts: dict[str, _Host] = defaultdict(lambda: _Host(delay=settings.crawl_delay))
        self._robots: dict[tuple[str, bool], asyncio.Task[Protego]] = {}
        self._slots = asyncio.Semaphore(REQUESTS_AT_ONCE)

    async def aclose(self) -> None:
        await self._client.close()

    async def fetch(self, request: Request) -> Response:
        """The answer, with status 200 or 304, at the end of any redirects."""
        response = await self._follow(request, ask_robots=True)
        if response.status != 200 and not (response.status == 304 and request.validators):
            raise Unreadable(_status(response))
        return response

    async def _follow(self, request: Request, ask_robots: bool) -> Response:
        for _ in range(REDIRECTS + 1):
            request = replace(request, url=without_login(request.url))
            if ask_robots and not (await self._rules(request)).can_fetch(request.url, ROBOT):
                raise Disallowed("the site's robots.txt does not allow it.")
            response = await self._persist(request)
            if response.status not in (301, 302, 303, 307, 308):
                return response
            if not (target := web_link(response.headers.get("Location"), request.url)):
                raise Unreadable("it redirects to something other than an http or https address.")
            request = replace(request, url=target, trusted=response.private)
        raise Unreadable(f"it redirects more than {REDIRECTS} times.")

    async def _rules(self, request: Request) -> Protego:
        key = (_origin(request.url), request.trusted)
        if key not in self._robots:
            robots = Request(key[0] + "/robots.txt", request.trusted, request.login, limit=limits.MB)
            self._robots[key] = asyncio.create_task(self._read_rules(robots))
        return await self._robots[key]

    async def _read_rules(self, request: Request) -> Protego:
        """By RFC 9309, a missing file allows everything, and one that cannot be had allows nothing."""
        try:
            response = await self._follow(request, ask_robots=False)
        except (PrivateAddress, Postponed):
            raise
        except Unreadable as error:
            raise TryAgain(f"robots.txt could not be read: {error}") from None
        rules = Protego.parse(response.body.decode("utf-8-sig", "replace"))
        host, rate = self._hosts[_origin(request.url)], rules.request_rate(ROBOT)
        host.delay = max(host.delay, rules.crawl_delay(ROBOT) or 0, rate.seconds / max(rate.requests, 1) if rate else 0)
        if host.delay > LONGEST_WAIT:  # or reading the rules would use up every crawl's only request
            host.last_request = 0
        return rules

    async def _persist(self, request: Request) -> Response:
        origin = _origin(request.url)
        host = self._hosts[origin]
        for tries in count(1):
            async with host.turn:
                await self._wait(origin, host)
                try:
                    response = await self._request(request, origin)
                except TryAgain as error:
                    host.strikes += 5 if isinstance(error, TimedOut) else 1
                    if tries == TRIES or isinstance(error, TimedOut):
                        raise
                    self._pause(origin, max(host.delay, 0.1) * 2**tries)
                else:
                    host.strikes = 0
                    break
                finally:
                    host.last_request = time.time()
        return response

    async def _wait(self, origin: str, host: _Host) -> None:
        if host.strikes >= STRIKES:
            raise Postponed(f"{origin} keeps failing, so the rest is left for the next crawl.")
        wait = max(host.last_request + host.delay, self._pauses.get(origin, 0)) - time.time()
        if wait > LONGEST_WAIT:
            raise Postponed(f"{origin} asks for a long pause, so the rest is left for a later crawl.")
        if wait > 0:
            await asyncio.sleep(wait)

    async def _request(self, request: Request, origin: str) -> Response:
        headers = {**request.validators, **_authorization(request.login, origin)}
        async with self._slots:
            response = await self._client.get(request.url, headers, request.limit, request.trusted)
        if response.status in (408, 429) or response.status >= 500:
            self._pause(origin, response.retry_after)
            raise TryAgain(_status(response))
        return response

    def _pause(self, origin: str, seconds: float) -> None:
        self._pauses[origin] = max(self._pauses.get(origin, 0), time.time() + min(seconds, LONGEST_PAUSE))


def _origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}"


def _authorization(login: str, origin: str) -> dict[str, str]:
    parts = urlsplit(login)
    if not parts.username or _origin(login) != origin:
        return {}
    return {
        "Authorization": "Basic " + b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode()).decode()
    }


def _status(response: Response) -> str:
    return f"HTTP {response.status} {responses.get(response.status, '')}".strip() + "."
