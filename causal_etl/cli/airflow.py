"""The commands of the local Airflow: up and backfill."""

import signal
import time
from contextlib import suppress
from datetime import date, datetime
from functools import cache, partial
from importlib.util import find_spec
from typing import TYPE_CHECKING

import click

from causal_etl.cli.common import Day, app, open_database, say
from causal_etl.cli.database import status
from causal_etl.cli.output import progress_bars
from causal_etl.errors import CausalEtlError
from causal_etl.records import TOKYO

if TYPE_CHECKING:
    from causal_etl.local_airflow.api import Api
    from causal_etl.local_airflow.stack import Stack

_MOST_DAYS = 3660  # Airflow makes every run at once, so a mistyped year would swamp it


@app.group()
def airflow() -> None:
    """Run the DAGs in an Airflow on this machine."""


def _stack() -> "Stack":
    if not find_spec("airflow"):
        raise CausalEtlError('Airflow is not installed. Install causal-etl with its extra: "causal-etl[airflow]".')
    from causal_etl.local_airflow.stack import Stack
    from causal_etl.settings import load_settings

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    return Stack(load_settings())


@airflow.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8080, show_default=True, help="0 is any free port.")
def up(port: int) -> None:
    """Start Airflow on loopback with both DAGs on their schedules, until Ctrl-C."""
    from causal_etl.local_airflow.config import USER

    stack = _stack()
    say("Starting Airflow.")
    with suppress(KeyboardInterrupt), stack.running(port) as api:
        click.echo(f"Airflow is ready at {api.address}")
        say(f"Log in as {USER}; the password is in {stack.home.passwords}. Ctrl-C stops it.")
        while True:
            stack.check()
            time.sleep(1)
    say("Airflow has stopped.")


@airflow.command()
@click.option("--from", "from_day", type=Day(), required=True, help="The first day, as 2011-03-11.")
@click.option("--to", "to_day", type=Day(), required=True, help="The last day, included.")
@click.option("--rebuild", is_flag=True, help="Redo even the days that are up to date.")
@click.pass_context
def backfill(ctx: click.Context, from_day: date, to_day: date, rebuild: bool) -> None:
    """Run the daily DAG for each of these days, and wait for the end.

    It uses the Airflow that `up` started. If there is none, it starts one for as long as it needs it.
    """
    from causal_etl.store.answers import Filters, daily_counts

    if to_day >= datetime.now(TOKYO).date():
        raise click.UsageError(f"{to_day} has not ended in Tokyo, so Airflow cannot backfill it. Use `causal-etl run`.")
    if (to_day - from_day).days >= _MOST_DAYS:
        raise click.UsageError(f"A backfill takes at most {_MOST_DAYS:,} days. `causal-etl run` takes any range.")
    stack = _stack()
    with stack.joined(partial(say, "Starting Airflow for this backfill.")) as api:
        try:
            failures = _backfill(stack, api, from_day, to_day, rebuild)
        except KeyboardInterrupt:
            say("The backfill is not cancelled: it goes on whenever this Airflow is running.")
            raise
    if failures:
        for failure in failures:
            say(failure)
        raise CausalEtlError(f"The backfill failed. Its tasks' logs are in {stack.home.logs}.")
    with open_database() as db:
        if not daily_counts(db, Filters(from_day, to_day)):
            say("Warning: these days have no articles. Name your files in the setting `archives`, then restart `up`.")
        ctx.invoke(status, from_day=from_day, to_day=to_day)


def _backfill(stack: "Stack", api: "Api", first: date, last: date, rebuild: bool) -> list[str]:
    say_once = cache(say)

    def wait() -> None:
        stack.check()
        say_once("Waiting for an earlier backfill to end.")

    api.start_backfill(first, last, rebuild, wait)
    say(f"Backfilling {first} to {last}. Follow it at {api.address}")
    total = (last - first).days + 1
    with progress_bars() as progress:

        def report(unfinished: int) -> None:
            stack.check()
            progress("Days", max(total - unfinished, 0), total)

        return api.await_runs(first, last, report)
