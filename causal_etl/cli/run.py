"""The commands that change the articles and the days: run, ingest, forget and demo."""

import sys
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from itertools import count
from typing import TYPE_CHECKING

import click

from causal_etl.cli.answers import CHAINS_SHOWN, print_chains
from causal_etl.cli.common import app, column_option, day_range, extractor_options, open_database, say
from causal_etl.cli.crawl import crawl_feeds
from causal_etl.cli.output import progress_bars, show_table
from causal_etl.records import Refusal

if TYPE_CHECKING:
    from causal_etl.store import Database

_REFUSALS_SHOWN = 20


@app.command()
@click.argument("files", nargs=-1)
@day_range
@extractor_options
@column_option
@click.option("--rebuild", is_flag=True, help="Redo every day in the range, outdated or not.")
@click.option("--dry-run", is_flag=True, help="List the days that would be done, and change nothing.")
def run(
    files: tuple[str, ...],
    from_day: date | None,
    to_day: date | None,
    method: str | None,
    model: str | None,
    columns: dict[str, str],
    rebuild: bool,
    dry_run: bool,
) -> None:
    """Ingest FILES, do the days that need it, and print the top chains.

    With no file, it first crawls the feeds in the settings.
    """
    with open_database(method=method, model=model) as db:
        if db.settings.model:
            from causal_etl.extraction import get_extractor

            get_extractor(db.settings.method, db.settings.model)  # a wrong file is refused before anything is stored
        if dry_run:
            with db.rehearsal():
                whole = _ingest(db, files, columns)
                _list_days(db, from_day, to_day, rebuild)
        else:
            window_start = from_day and from_day - min(timedelta(db.settings.window_days - 1), from_day - date.min)
            whole = _ingest(db, files, columns) if files else crawl_feeds(db, None, window_start, to_day)
            _run_days(db, from_day, to_day, rebuild)
            print_chains(db, from_day, to_day, CHAINS_SHOWN)
    sys.exit(not whole)


@app.command()
@click.argument("files", nargs=-1, required=True)
@column_option
def ingest(files: tuple[str, ...], columns: dict[str, str]) -> None:
    """Store the articles in FILES ("-" is standard input). The next `run` does their days."""
    with open_database() as db:
        whole = _ingest(db, files, columns)
    sys.exit(not whole)


@app.command()
@click.option("--id", "ids", multiple=True, help="An article's id or URL.")
@click.option("--source", "sources", multiple=True, help="Every article of this source, now and later.")
@extractor_options
def forget(ids: tuple[str, ...], sources: tuple[str, ...], method: str | None, model: str | None) -> None:
    """Remove articles from every table for good, and redo the days that they touched, as `run` would."""
    from causal_etl.pipeline import run as pipeline

    if not (ids or sources) or not all(name.strip() for name in (*ids, *sources)):
        raise click.UsageError("Name what to forget, with --id or --source. Neither may be blank.")
    with open_database(method=method, model=model) as db, progress_bars() as progress:
        counts = pipeline.forget(db, ids, sources, progress)
    say(f"Forgot {counts['removed']:,} articles and redid {counts['days']:,} days. They will not be stored again.")


@app.command()
def demo() -> None:
    """Run the bundled sample in a database of its own, print its chains and write a report."""
    from pathlib import Path
    from shlex import quote

    from causal_etl.bundled import bundled
    from causal_etl.report.offline import write_report
    from causal_etl.settings import Settings, load_settings
    from causal_etl.store import connect

    home = Path(load_settings().home).expanduser() / "demo"
    say("A written sample: articles on 11-13 March 2011 under invented outlet names. It is not real news.")
    with connect(Settings(home=str(home))) as db:
        _ingest(db, [str(bundled("examples") / "sample.jsonl")], {})
        _run_days(db, date.min, date.max, rebuild=False)
        print_chains(db, None, None, CHAINS_SHOWN)
        write_report(db, home / "report.html")
    say(f"See them in a browser: {home / 'report.html'}")
    say(f"Ask it more: CAUSAL_ETL_HOME={quote(str(home))} causal-etl why 避難 --depth 3")


def _ingest(db: "Database", files: Sequence[str], columns: Mapping[str, str]) -> bool:
    """False if anything was refused."""
    from causal_etl.ingest import read_articles
    from causal_etl.pipeline.ingest import ingest

    refusals = count()

    def report(refusal: Refusal) -> None:
        if next(refusals) < _REFUSALS_SHOWN:
            say(refusal)

    with progress_bars() as progress:
        counts = ingest(db, read_articles(files, columns), report, progress)
    if files:
        say(f"Articles: {_listed(counts, 'added', 'replaced', 'unchanged', 'forgotten', 'refused') or 'none found'}.")
    if counts["refused"] > _REFUSALS_SHOWN:
        say('For all that was refused: causal-etl sql "SELECT * FROM refused"')
    return not counts["refused"]


def _run_days(db: "Database", from_day: date | None, to_day: date | None, rebuild: bool) -> None:
    from causal_etl.pipeline import run as pipeline
    from causal_etl.store import answers

    started = time.perf_counter()
    planned = pipeline.plan(db, from_day, to_day, rebuild)
    with progress_bars() as progress:
        counts = pipeline.run(db, planned, progress)
    if planned:
        done = _listed(counts, "days", "pairs", "links", "chains")
        seconds = time.perf_counter() - started
        say(f"Published {done or 'nothing'} in {seconds:.1f} s; analysed {counts['texts']:,} texts.")
    else:
        say("Nothing to do: no day is stale.")
    for day in answers.collapsed_days(db, [state.day for state in planned]):
        say(f"Warning: the topics of {day} have collapsed into one.")
    states = pipeline.day_states(db)
    if stale := sum(state.stale for state in states):
        say(f"Days still stale: {stale:,}. `causal-etl run` does them.")
    if outdated := sum(state.outdated and not state.stale for state in states):
        say(f"Days made with another model or other settings: {outdated:,}. Name their dates, or use --rebuild.")


def _list_days(db: "Database", from_day: date | None, to_day: date | None, rebuild: bool) -> None:
    from causal_etl.pipeline.run import plan

    planned = plan(db, from_day, to_day, rebuild)
    show_table(["day", "articles", "state"], [[state.day, state.articles, state.label] for state in planned], "table")
    say(f"Dry run: {len(planned):,} days would be done. Nothing was changed.")


def _listed(counts: Counter[str], *names: str) -> str:
    return ", ".join(f"{counts[name]:,} {name}" for name in names if counts[name])
