"""The command that the DAGs' operators run."""

import os
import sys
import threading

import click

from causal_etl.cli.common import app, say


@app.command(hidden=True)
@click.argument("name")
def task(name: str) -> None:
    """Do one task of a DAG: its request is a line of JSON on standard input, and its result goes to standard output.

    It ends at once when standard input closes. Exit status 2 means that a retry would not help.
    """
    line = sys.stdin.buffer.readline()
    threading.Thread(target=_follow_caller, daemon=True).start()

    import msgspec

    from causal_etl.errors import SettingsError
    from causal_etl.pipeline.check import CheckFailed
    from causal_etl.pipeline.tasks import TASKS, Request
    from causal_etl.settings import load_settings
    from causal_etl.store import connect

    try:
        work, request = TASKS[name], msgspec.json.decode(line, type=Request)
    except (KeyError, msgspec.DecodeError) as error:
        raise SettingsError(f"task {name}: {error}. The DAGs and causal-etl must come from one release.") from error
    settings = load_settings()
    # Airflow runs many tasks at once. If each took every core, neither the load nor the connections would be bounded.
    with connect(msgspec.structs.replace(settings, workers=settings.workers or 1)) as db:
        try:
            click.echo(msgspec.json.encode(work(db, request, say)))
        except CheckFailed as failure:
            say(failure)
            sys.exit(2)


def _follow_caller() -> None:
    while os.read(0, 1024):
        pass
    os._exit(1)
