"""The commands about the database itself: status and db."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from causal_etl.cli.common import app, day_range, open_database, say
from causal_etl.cli.output import format_option, show

if TYPE_CHECKING:
    from causal_etl.store.server import Server

_DAY_COLUMNS = ["day", "state", "articles", "pairs", "links", "chains", "topics", "method"]
_FEED_COLUMNS = ["url", "state", "quiet", "last_success", "newest_item", "waiting", "last_error", "last_error_at"]
_DAYS_SHOWN = 31


@app.command()
@day_range
@click.option("--feeds", "only_feeds", is_flag=True, help="The feeds alone; CSV and JSON otherwise hold the days.")
@format_option
def status(from_day: date | None, to_day: date | None, only_feeds: bool, form: str) -> None:
    """Each day's state and counts, and each feed's health."""
    from collections import Counter

    from causal_etl.pipeline.crawl import feed_health
    from causal_etl.pipeline.run import day_states
    from causal_etl.store import answers

    with open_database() as db:
        states = {state.day: state for state in day_states(db)}
        rows: list[dict[str, Any]] = [
            row | {"state": state.label, "outdated": state.outdated}
            for row in answers.daily_counts(db, answers.Filters(from_day, to_day))
            if (state := states.get(row["day"]))
        ]
        refused = answers.count_refused(db)
        feeds = feed_health(db, db.settings)
    feeds = [feed | {"state": "failing" if feed["failing"] else "quiet" if feed["quiet"] else "ok"} for feed in feeds]
    if only_feeds:
        show(feeds, form, _FEED_COLUMNS)
        return
    if form != "table":
        show(rows, form, [*_DAY_COLUMNS, "stale", "outdated"])
        return
    shown = rows if from_day or to_day else rows[-_DAYS_SHOWN:]
    show(shown, form, _DAY_COLUMNS)
    tally = "".join(f", {count:,} {state}" for state, count in Counter(row["state"] for row in rows).items())
    click.echo(f"{sum(row['articles'] for row in rows):,} articles on {len(rows):,} days{tally}.")
    if len(shown) < len(rows):
        click.echo(f"The last {len(shown)} days are shown; --from and --to choose others.")
    if refused:
        click.echo(f"{refused:,} refused records are listed in the table `refused`.")
    if feeds:
        click.echo()
        show(feeds, form, _FEED_COLUMNS)


@app.group()
def db() -> None:
    """The embedded server, the schema and backups."""


def _embedded() -> "Server":
    from causal_etl.settings import load_settings
    from causal_etl.store.server import Server

    settings = load_settings()
    if settings.database_url:
        raise click.UsageError("database_url names a server of your own, which causal-etl neither starts nor stops.")
    return Server(settings.home, settings.schema)


@db.command()
def start() -> None:
    """Keep the embedded server up for psql, pandas or a BI tool, and print its URL."""
    server = _embedded()
    with open_database():
        server.keep()
    click.echo(server.url)


@db.command()
def stop() -> None:
    """Stop the embedded server."""
    say("Stopped." if _embedded().release() else "Another command is using the server; it stops when that one ends.")


@db.command()
@click.pass_context
def url(ctx: click.Context) -> None:
    """Print the database's URL, with no password. The embedded server is started and kept up."""
    from causal_etl.settings import load_settings
    from causal_etl.store.connection import without_password

    if named := load_settings().database_url:
        click.echo(without_password(named))
    else:
        ctx.invoke(start)


@db.command()
def migrate() -> None:
    """Create or upgrade the schema. Any other command does so too, if its role may."""
    with open_database() as database:
        say(f"Schema {database.settings.schema} is up to date.")


@db.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Write the whole schema to FILE, in pg_dump's custom format."""
    from causal_etl.store import backups

    with open_database() as database:
        backups.dump(database, file)
    say(f"Wrote {file}.")


@db.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(file: Path) -> None:
    """Read a backup into a database that does not yet have its schema."""
    from causal_etl.settings import load_settings
    from causal_etl.store import backups

    backups.restore(load_settings(), file)
    say(f"Restored {file}.")
