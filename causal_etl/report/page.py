"""The one page that the server, the Airflow plugin and the report share, with everything that it needs inside it."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.metadata import distribution
from pathlib import Path
from string import Template
from typing import Any

from causal_etl.report.cells import to_json

_STATIC = Path(__file__).with_name("static")
_OWN_SCRIPTS = ("dom", "source", "layout", "picture", "timeline", "evidence", "graph", "links", "lists", "app")
# Read by path: importing pyvis would load IPython.
_LIBRARIES = {
    "pyvis": "pyvis/lib/vis-9.1.2/vis-network.min.js",
    "xstatic-dagre": "xstatic/pkg/dagre/data/dagre.min.js",
}


def _read(path: object) -> str:
    return Path(str(path)).read_text(encoding="utf-8")


@cache
def _scripts() -> list[str]:
    libraries = [_read(distribution(package).locate_file(path)) for package, path in _LIBRARIES.items()]
    own = "\n".join(['"use strict";', *(_read(_STATIC / f"{name}.js") for name in _OWN_SCRIPTS)])
    return [script.replace("//# sourceMappingURL=", "// ") for script in (*libraries, own)]


def policy(live: bool) -> str:
    """The content security policy: these scripts alone, and no request but the live page's to its own server."""
    hashes = " ".join(f"'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'" for script in _scripts())
    connections = "'self'" if live else "'none'"
    # vis-network writes style elements of its own. With nothing to fetch, a style can leak nothing.
    return (
        f"default-src 'none'; script-src {hashes}; style-src 'unsafe-inline'; img-src data:; "
        f"connect-src {connections}; base-uri 'none'; form-action 'none'"
    )


def embedded(value: Any) -> str:
    """JSON that cannot end the script element that holds it."""
    return to_json(value).replace("<", "\\u003c")


def render(held: Any = None) -> str:
    """The report that holds these answers, or with none the live page."""
    return Template(_read(_STATIC / "page.html")).substitute(
        policy=policy(live=held is None),
        style=_read(_STATIC / "page.css"),
        held=embedded(held),
        scripts="\n".join(f"<script>{script}</script>" for script in _scripts()),
    )
