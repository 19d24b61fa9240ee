"""The commands of the local Airflow: up and backfill."""

import signal
import time
from contextlib import suppress
from datetime import date, datetime
from functools import cache, partial
from importlib.util import find_spec
from typing import TYPE_CHECKING

import click

from causal_etl.cli.common import Day, app, say
from causal_etl.cli.database import status
from causal_etl.cli.output import progress_bars
from causal_etl.errors import CausalEtlError
from causal_etl.records import TOKYO

if TYPE_CHECKING:
    from causal_etl.local_airflow.stack import Stack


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
    if to_day >= datetime.now(TOKYO).date():
        raise click.UsageError(f"{to_day} has not ended in Tokyo, so Airflow cannot backfill it. Use `causal-etl run`.")
    stack = _stack()
    total = (to_day - from_day).days + 1
    with stack.joined(partial(say, "Starting Airflow for this backfill.")) as api:
        api.start_backfill(from_day, to_day, rebuild, cache(partial(say, "Waiting for an earlier backfill to end.")))
        say(f"Backfilling {from_day} to {to_day}. Follow it at {api.address}")
        with progress_bars() as progress:

            def report(unfinished: int) -> None:
                stack.check()
                progress("Days", max(total - unfinished, 0), total)

            failed = api.await_runs(from_day, to_day, report)
        ctx.invoke(status, from_day=from_day, to_day=to_day)
    if failed:
        listed = ", ".join(map(str, failed))
        raise CausalEtlError(f"The runs of {listed} failed. Their tasks' logs are in {stack.home.logs}.")
