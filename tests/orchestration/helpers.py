"""What the tests of real processes share."""

import socket
import time
from contextlib import suppress

import psutil

from causal_etl.store import connect
from tests.conftest import SAMPLE, run_cli, snapshot

DAYS = ["2011-03-11", "2011-03-12", "2011-03-13"]
RANGE = ["--from", DAYS[0], "--to", DAYS[-1]]


def until(condition, seconds=400):
    """The condition's first true value. The deadline is for a hang, not for a slow machine."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1 if seconds < 100 else 1)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def alive(processes):
    living = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                living.append(process)
    return living


def descendants(pid):
    return psutil.Process(pid).children(recursive=True)


def rows_of_run(settings, archive=SAMPLE):
    """What `causal-etl run` makes of the archive, in a schema of its own."""
    done = run_cli(settings, "run", archive, *RANGE)
    assert done.returncode == 0, done.stderr
    with connect(settings) as db:
        rows = snapshot(db)
    assert all(rows.values())
    return rows


def finished_run(api, dag, **filters):
    def finished():
        runs = api.call("GET", f"dags/{dag}/dagRuns", params={"state": ["success", "failed"], **filters})["dag_runs"]
        return runs and runs[0]

    return until(finished)


def task_instances(api, dag="causal_daily", run="~"):
    return api.call("GET", f"dags/{dag}/dagRuns/{run}/taskInstances", params={"limit": 100})["task_instances"]
