"""The commands that show the results or hand them on: serve, report and export."""

import signal
import sys
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import click

from causal_etl.cli.answers import filter_options
from causal_etl.cli.common import app, open_database, say

_TABLE_FORMS = ("csv", "jsonl", "parquet")
_FORMS = {**dict.fromkeys(("pairs", "edges", "links", "chains"), _TABLE_FORMS), "graph": ("graphml",)}


def _unwind_on_sigterm() -> None:
    """End as on Ctrl-C, so that the embedded server is released and no partial file stays."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)


@app.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 takes any free one.")
def serve(port: int) -> None:
    """Explore the results in a browser. Read-only, and for this machine alone."""
    from causal_etl.report.server import Server

    _unwind_on_sigterm()
    with suppress(KeyboardInterrupt), open_database() as db, Server(db.settings, port) as server:
        click.echo(server.url)
        say("Open that address in a browser. Ctrl-C stops the explorer.")
        server.serve_forever()


@app.command()
@click.option("--out", type=click.Path(dir_okay=False), required=True, metavar="FILE.html")
@filter_options
def report(out: str, **filters: Any) -> None:
    """Write the explorer as one file that opens with no server and no network."""
    from causal_etl.report.offline import write_report

    _unwind_on_sigterm()
    with open_database() as db:
        summary = write_report(db, out, **filters)
    held = summary["held"]
    say(f"Wrote {out}: {held['edges']:,} of {held['all_edges']:,} edges, {held['chains']:,} chains.")
    if not summary["articles"]:
        say("No published day lies in that range. See `causal-etl status`.")


@app.command()
@click.argument("name", type=click.Choice(list(_FORMS)))
@click.option("--out", type=click.Path(dir_okay=False, allow_dash=True), required=True, help='"-" is standard output.')
@click.option(
    "--format", "form", type=click.Choice([*_TABLE_FORMS, "graphml"]), help="[default: by the ending of --out]"
)
@filter_options
def export(name: str, out: str, form: str | None, **filters: Any) -> None:
    """Write a table as CSV for Excel, JSON Lines or Parquet, or the graph as GraphML.

    The defaults of --kind and --modality hold for the edges and the graph. The other tables come whole.
    """
    forms = _FORMS[name]
    form = form or (forms[0] if out == "-" else Path(out).suffix.lower().removeprefix("."))
    if name == "edges" and form == "graphml":
        name, forms = "graph", _FORMS["graph"]
    if form not in forms:
        endings = " or ".join(f".{each}" for each in forms)
        raise click.UsageError(f"To export {name}, end --out in {endings}, or name one of those with --format.")
    if out == "-" and sys.stdout.isatty():
        raise click.UsageError(
            "An export keeps control characters, so it is not for a terminal. Pipe it, or name a file."
        )

    from causal_etl.report import exports
    from causal_etl.report.files import replacing
    from causal_etl.store.answers import Filters

    _unwind_on_sigterm()
    table = "edges" if name == "graph" else name
    with nullcontext(sys.stdout.buffer) if out == "-" else replacing(out) as stream, open_database() as db:
        rows = exports.export(db, table, form, stream, Filters(**filters))
    say(f"Wrote {rows:,} {table}" + ("." if out == "-" else f" to {out}."))
