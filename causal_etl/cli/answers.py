"""The commands that ask: why, effects, paths, chains, topics and sql."""

import sys
from datetime import date
from typing import TYPE_CHECKING, Any, get_args

import click

from causal_etl.cli.common import Command, app, day_range, open_database, printable, say
from causal_etl.cli.output import format_option, limit_option, show, show_table
from causal_etl.errors import CausalEtlError
from causal_etl.records import Kind, Modality

if TYPE_CHECKING:
    from causal_etl.store import Database
    from causal_etl.store.answers import Question

_ANSWER_COLUMNS = (
    "event label depth support facts forecasts outlets first_day last_day kinds via pooled path example pair_ids"
).split()
CHAINS_SHOWN = 20
_CHAIN_COLUMNS = ["id", "day", "length", "score", "text"]
_EXAMPLE_CHARACTERS = 44


def _json_object(ctx: click.Context, param: click.Parameter, text: str | None) -> dict[str, Any] | None:
    import msgspec

    try:
        return None if text is None else msgspec.json.decode(text, type=dict)
    except msgspec.DecodeError as error:
        raise click.BadParameter(f'write a JSON object, such as \'{{"section": "economy"}}\' ({error}).') from error


def filter_options(command: Command) -> Command:
    """Adds one option for each field of `Filters`."""
    options = (
        click.option("--kind", "kinds", multiple=True, type=click.Choice(get_args(Kind)), help="[default: reason]"),
        click.option(
            "--modality",
            "modalities",
            multiple=True,
            type=click.Choice(get_args(Modality)),
            help="[default: all but denied]",
        ),
        click.option("--source", "sources", multiple=True, help="Only this outlet's articles."),
        click.option("--meta", callback=_json_object, help="Only articles whose meta holds this JSON object."),
        click.option("--min-confidence", type=click.FloatRange(0, 1), help="Only pairs at least this sure."),
    )
    for option in reversed(options):
        command = option(command)
    return day_range(command)


def depth_option(default: int) -> Any:
    return click.option(
        "--depth", type=click.IntRange(1, 10), default=default, show_default=True, help="Steps to follow."
    )


def walk_options(command: Command) -> Command:
    return click.argument("phrase")(depth_option(1)(filter_options(limit_option(10)(format_option(command)))))


@app.command()
@walk_options
def why(**options: Any) -> None:
    """What caused PHRASE, best supported first."""
    _answer("causes_of", "cause", **options)


@app.command()
@walk_options
def effects(**options: Any) -> None:
    """What followed from PHRASE, best supported first."""
    _answer("effects_of", "effect", **options)


def _answer(question: "Question", noun: str, phrase: str, depth: int, limit: int, form: str, **filters: Any) -> None:
    from causal_etl.report.phrases import either_reading
    from causal_etl.store import answers

    with open_database() as db:
        wanted = answers.Filters(**filters)
        rows = either_reading(lambda text: answers.walk(db, question, text, depth, wanted, limit), phrase)
    if not rows:
        say(f'No {noun} of "{phrase}" was found. Try a shorter phrase or other days, or see `causal-etl status`.')
    if form != "table":
        show(rows, form, _ANSWER_COLUMNS)
        return
    shown = [
        row
        | {
            noun: row["label"] + ("" if row["kinds"] == ["reason"] else f" [{', '.join(row['kinds'])}]"),
            "of": row["via"] + (f" +{row['pooled'] - 1}" if row["pooled"] > 1 else ""),
            "days": row["first_day"]
            if row["first_day"] == row["last_day"]
            else f"{row['first_day']}…{row['last_day']}",
            "example": _shortened(row["example"]),
        }
        for row in rows
    ]
    show(
        shown,
        form,
        ["depth"] * (depth > 1) + [noun, "of", "support", "facts", "forecasts", "outlets", "days", "example"],
    )


def _shortened(text: str) -> str:
    return text if len(text) <= _EXAMPLE_CHARACTERS else text[: _EXAMPLE_CHARACTERS - 1] + "…"


@app.command()
@click.argument("cause")
@click.argument("effect")
@depth_option(4)
@filter_options
@limit_option(10)
@format_option
def paths(cause: str, effect: str, depth: int, limit: int, form: str, **filters: Any) -> None:
    """How CAUSE led to EFFECT."""
    from causal_etl.report.phrases import either_reading
    from causal_etl.store import answers

    with open_database() as db:
        wanted = answers.Filters(**filters)
        rows = either_reading(lambda start, end: answers.paths(db, start, end, depth, wanted, limit), cause, effect)
    if not rows:
        say(f'No path of up to {depth} steps leads from "{cause}" to "{effect}".')
    show(rows, form, ["support", "length", "text"])


@app.command()
@click.argument("phrase", required=False)
@day_range
@click.option("--evidence", is_flag=True, help="Give each step's sentence, article and URL.")
@limit_option(CHAINS_SHOWN)
@format_option
def chains(
    phrase: str | None, from_day: date | None, to_day: date | None, evidence: bool, limit: int, form: str
) -> None:
    """The best chains, or those that pass through PHRASE."""
    from causal_etl.store import answers

    with open_database() as db:
        if form == "table":
            print_chains(db, from_day, to_day, limit, phrase, evidence)
            return
        rows = answers.chains(db, answers.Filters(from_day, to_day), limit, phrase)
        if evidence:
            rows = [row | {"steps": steps} for row, steps in zip(rows, answers.chain_evidence(db, rows), strict=True)]
        show(rows, form, _CHAIN_COLUMNS + ["steps"] * evidence)


def print_chains(
    db: "Database",
    from_day: date | None,
    to_day: date | None,
    limit: int,
    phrase: str | None = None,
    evidence: bool = False,
) -> None:
    from causal_etl.store import answers

    rows = answers.chains(db, answers.Filters(from_day, to_day), limit, phrase)
    if not rows:
        say("No chains were found.")
    for rank, (chain, steps) in enumerate(zip(rows, answers.chain_evidence(db, rows), strict=True), 1):
        marks = {step[name] for step in steps for name in ("kind", "modality", "basis")} - {
            "reason",
            "fact",
            "words",
            None,
        }
        notes = ", ".join([str(chain["day"]), f"score {chain['score']:.2f}", *sorted(marks)])
        click.echo(printable(f"{rank:>2}. {chain['text']}  ({notes})"))
        for step in steps if evidence else ():
            origin = " ".join(filter(None, [step["source"], step["url"] or step["article_id"]]))
            click.echo(printable(f"      {step['sentence']}  [{origin}, pair {step['pair_id']}]"))


@app.command()
@day_range
@format_option
def topics(from_day: date | None, to_day: date | None, form: str) -> None:
    """The topics of each day's window, largest first."""
    from causal_etl.store import answers

    with open_database() as db:
        rows = answers.topics(db, answers.Filters(from_day, to_day))
        if not rows:
            say(f"No topics: a window needs {db.settings.topic_min_sentences} causal sentences to have any.")
    show(rows, form, ["day", "id", "share", "coherence", "words"])


@app.command()
@click.argument("query")
@format_option
def sql(query: str, form: str) -> None:
    """Run QUERY, with the schema on the search path. "-" reads it from standard input."""
    with open_database() as db:
        columns, rows = db.table(sys.stdin.read() if query == "-" else query)
        if db.in_transaction:
            raise CausalEtlError("The query left a transaction open, so nothing was kept. End it with COMMIT.")
    show_table(columns, rows, form)
    if form == "table":
        say(f"({len(rows):,} rows)" if columns else "Done.")
