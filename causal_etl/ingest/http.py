"""One HTTP request, within limits of time and size, and never to a private address unless that is allowed."""

import ipaddress
import socket
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Any

import aiohttp

from causal_etl.ingest import limits
from causal_etl.ingest.dates import first_time
from causal_etl.ingest.limits import Unreadable

_NAT64 = ipaddress.ip_network("64:ff9b::/96")
# aiohttp's own messages quote the URL, which may hold a key.
_CAUSES: dict[type[Exception], str] = {
    aiohttp.ClientConnectorDNSError: "the host's name was not found.",
    aiohttp.ClientConnectorCertificateError: "the host's certificate could not be verified.",
    aiohttp.ClientSSLError: "no secure connection could be made.",
    aiohttp.ClientConnectorError: "the host could not be reached.",
    aiohttp.ClientPayloadError: "the answer was cut off or damaged.",
    ValueError: "the address cannot be requested.",
    Exception: "the connection broke, or the answer was not HTTP.",
}


class TryAgain(Unreadable):
    """A failure that may pass. Any other `Unreadable` will most likely be the same next time."""


class TimedOut(TryAgain):
    pass


class PrivateAddress(Unreadable):
    pass


class _WrongSide(OSError):
    pass


@dataclass(frozen=True, slots=True)
class Response:
    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes
    private: bool
    """It came from a private address, so it may link to one."""

    @property
    def validators(self) -> dict[str, str]:
        """The headers that ask whether this has changed."""
        names = {"If-None-Match": "ETag", "If-Modified-Since": "Last-Modified"}
        given = {ask: self.headers.get(name, "") for ask, name in names.items()}
        return {ask: value for ask, value in given.items() if value and value.isascii() and value.isprintable()}

    @property
    def retry_after(self) -> float:
        value = self.headers.get("Retry-After", "").strip()
        if value.isdecimal():
            return float(value)
        moment = first_time([value])
        return (moment - datetime.now(UTC)).total_seconds() if moment else 0.0


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        ip = ip.ipv4_mapped or ip.sixtofour or (ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip)
    return ip.is_global and not (ip.is_multicast or ip.is_reserved or getattr(ip, "is_site_local", False))


def _open_socket(public: bool, target: Any) -> socket.socket:
    """Called with the very address that is about to be connected to, so a name cannot change in between."""
    family, kind, protocol, _, address = target
    if is_public(address[0]) != public:
        raise _WrongSide
    return socket.socket(family, kind, protocol)


class Client:
    """Public and private addresses have a session each, so that no kept connection crosses over."""

    def __init__(self, agent: str, timeout: float) -> None:
        self._timeout = timeout
        self._private_hosts: set[str] = set()
        self._sessions = {
            public: aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0, socket_factory=partial(_open_socket, public)),
                cookie_jar=aiohttp.DummyCookieJar(),
                headers={"User-Agent": agent, "Accept-Language": "ja, *;q=0.5"},
                timeout=aiohttp.ClientTimeout(total=timeout),
                max_field_size=1 << 16,  # content security policies run long
                read_bufsize=1 << 18,
            )
            for public in (True, False)
        }

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    async def get(self, url: str, headers: Mapping[str, str], limit: int, trusted: bool) -> Response:
        """Only a `trusted` request may go to a private address. Redirects are not followed."""
        host = url.split("/")[2]
        if not (trusted and host in self._private_hosts):
            try:
                return await self._get(url, headers, limit, public=True)
            except PrivateAddress:
                if not trusted:
                    raise
        self._private_hosts.add(host)
        return await self._get(url, headers, limit, public=False)

    async def _get(self, url: str, headers: Mapping[str, str], limit: int, public: bool) -> Response:
        try:
            async with self._sessions[public].get(url, headers=headers, allow_redirects=False) as response:
                body = bytearray()
                if response.status == 200 and not _is_media(response.content_type):
                    limits.check_size(response.content_length or 0, limit, "the answer")
                    async for piece in response.content.iter_any():
                        body += piece
                        limits.check_size(len(body), limit, "the answer")
                return Response(url, response.status, response.headers, bytes(body), not public)
        except TimeoutError:
            raise TimedOut(f"no whole answer came within {self._timeout:g} s.") from None
        except (aiohttp.ClientError, OSError, ValueError) as error:
            if isinstance(getattr(error, "os_error", None), _WrongSide):
                raise PrivateAddress("refused: a public site may not lead to a private or loopback address.") from None
            raise TryAgain(next(cause for kind, cause in _CAUSES.items() if isinstance(error, kind))) from None


def _is_media(content_type: str) -> bool:
    return content_type.startswith(("image/", "audio/", "video/", "application/pdf", "application/vnd."))
