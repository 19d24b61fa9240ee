"""One spelling for each address, and a spelling that is safe to show."""

import re
from functools import lru_cache
from urllib.parse import quote, urljoin, urlsplit, urlunsplit

from causal_etl.ingest.limits import NAME_BYTES, Unreadable

_PORTS = {"http": 80, "https": 443}
_TRACKER = re.compile(
    r"(?:(?:utm|pk|mtm|ns|at)_\w+|(?:fb|g|d|y|ms|tw|tt)cl(?:k)?id|[gw]braid|igshid|mc_[ce]id|_g[al]|n_cid|iref|cx_\w+"
    r"|ref_src|cmpid|gad_source|srsltid)(?:=.*)?"
    # These names may also select an article, so only their usual tracking values go.
    r"|(?:ref|rct|from|source|src|fm|via|cid)=(?:\w*(?:rss|feed)\w*|atom|rdf|top\w*|twitter|tw|facebook|fb|line|sns|mail)",
    re.IGNORECASE,
)
_ESCAPE = re.compile("%[0-9a-fA-F]{2}")

_LOGIN = re.compile(r"(?:^(?!\w+://)|(?<=://))[^/:]*:(?!\d+/).*@")
_HARMLESS = set("id p page feed format type cat category tag lang year month date".split())
_TOKEN = re.compile(r"(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{20,}|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|;.*", re.IGNORECASE)


@lru_cache(4096)
def canonical_url(url: str) -> str:
    """The URL without credentials, tracking parameters or fragment. Anything but a web address stays as it is."""
    url = url.strip()
    try:
        parts = urlsplit(url)
        if parts.scheme not in _PORTS or not parts.hostname:
            return url
        host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
        port = "" if parts.port in (None, _PORTS[parts.scheme]) else f":{parts.port}"
        query = "&".join(sorted(filter(_is_kept, _escaped(parts.query).split("&")), key=lambda p: p.partition("=")[0]))
        route = parts.fragment if parts.fragment.startswith(("!", "/")) else ""  # these name a page, not a part of one
        return urlunsplit((parts.scheme, host + port, _escaped(parts.path) or "/", query, route))
    except ValueError as error:
        raise Unreadable("the URL has a host, port or character that no address can have.") from error


def _is_kept(parameter: str) -> bool:
    return bool(parameter) and not _TRACKER.fullmatch(parameter)


def _escaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: match[0].upper(), quote(text, safe="%/:=&?~+!$,;'@()*[]"))


def web_link(link: str | None, base: str = "") -> str | None:
    """The link as a whole http or https address, if it is one."""
    try:
        url = urljoin(base, link.strip()) if link and link.strip() else ""
        return url if host_of(url) and len(canonical_url(url)) <= NAME_BYTES else None
    except (ValueError, Unreadable):
        return None


@lru_cache(4096)
def host_of(url: str | None) -> str:
    """Empty for anything but a web address."""
    try:
        parts = urlsplit(url or "")
    except ValueError:
        return ""
    return (parts.hostname or "") if parts.scheme in _PORTS else ""


def without_login(url: str) -> str:
    return re.sub(r"(?<=://)[^/?#]*@", "", url, count=1)


def shown(url: str) -> str:
    """The URL for a message or a table: no login, and nothing in its path or query that may be a key."""
    # A password with an unescaped / or # in it makes no valid URL, and must not be shown in the complaint either.
    address, _, query = _LOGIN.sub("", without_login(url)).partition("#")[0].partition("?")
    parameters = (parameter.partition("=") for parameter in query.split("&") if parameter)
    masked = (
        f"{name}={value if name in _HARMLESS else '***'}" if equals else "***" for name, equals, value in parameters
    )
    return _TOKEN.sub("***", address) + ("?" + "&".join(masked) if query else "")
