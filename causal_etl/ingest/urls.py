"""One spelling for each address, and a spelling that is safe to show."""

import re
from urllib.parse import quote, urlsplit, urlunsplit

from causal_etl.ingest.limits import Unreadable

_PORTS = {"http": 80, "https": 443}
_TRACKER = re.compile(
    r"(?:(?:utm|pk|mtm|ns|at)_\w+|(?:fb|g|d|y|ms|tw|tt)cl(?:k)?id|[gw]braid|igshid|mc_[ce]id|_g[al]|n_cid|iref|cx_\w+"
    r"|ref_src|cmpid|gad_source|srsltid)(?:=.*)?"
    # These names may also select an article, so only their usual tracking values go.
    r"|(?:ref|rct|from|source|src|fm|via|cid)=(?:\w*(?:rss|feed)\w*|atom|rdf|top\w*|twitter|tw|facebook|fb|line|sns|mail)",
    re.IGNORECASE,
)
_ESCAPE = re.compile("%[0-9a-fA-F]{2}")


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
