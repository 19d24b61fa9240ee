"""The DAGs' rules, a run's day, and the operator that runs a task's process."""

import os
import runpy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from importlib import import_module
from types import SimpleNamespace

import pytest

from causal_etl.bundled import bundled
from causal_etl.pipeline.tasks import TASKS
from causal_etl.store.connection import parse_url
from tests.conftest import article, environment, ingest_and_run
from tests.orchestration.helpers import alive, descendants, until


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AIRFLOW_HOME", str(tmp_path_factory.mktemp("airflow")))
        patch.syspath_prepend(bundled("plugins"))
        yield SimpleNamespace(days=import_module("causal_days"), tasks=import_module("causal_tasks"))


@pytest.fixture(scope="module")
def dags(plugin):
    return {path.stem: runpy.run_path(str(path))["dag"] for path in bundled("dags").glob("*.py")}


def test_every_task_has_its_work_retries_and_a_time_limit(dags):
    tasks = [task for dag in dags.values() for task in dag.tasks]
    assert sorted(task.task_id for task in tasks) == sorted(TASKS)
    assert all(task.retries and task.execution_timeout for task in tasks)
    assert {name: (dag.dag_id, dag.catchup) for name, dag in dags.items()} == {name: (name, False) for name in dags}


def test_load_follows_every_stage_and_alone_updates_the_asset(dags, plugin):
    daily = dags["causal_daily"]
    assert daily.get_task("load").get_flat_relative_ids(upstream=True) == set(daily.task_ids) - {"load", "check"}
    assert [task.task_id for task in daily.leaves] == ["check"]
    assert {task.task_id: task.outlets for task in daily.tasks if task.outlets} == {"load": [plugin.tasks.DAYS]}


def test_the_dags_parse_without_causal_etl_or_anything_heavy(tmp_path):
    script = "import sys, causal_crawl, causal_daily; print(*sys.modules)"
    path = f"{bundled('dags')}{os.pathsep}{bundled('plugins')}"
    variables = os.environ | {"AIRFLOW_HOME": str(tmp_path), "PYTHONPATH": path}
    loaded = set(subprocess.check_output([sys.executable, "-c", script], env=variables, text=True).split())
    assert "causal_tasks" in loaded
    assert not loaded & {"causal_etl", "pandas", "gensim", "MeCab"}


NOW = "2026-06-04T16:00Z"  # already the 5th in Tokyo


@pytest.mark.parametrize(
    ("run_type", "logical_date", "run_after", "conf", "day", "kind"),
    [
        ("scheduled", "2011-03-10T15:00Z", "2011-03-11T15:00Z", {}, "2011-03-11", "latest"),
        ("backfill", "2011-03-10T15:00Z", "2011-03-11T15:00Z", None, "2011-03-11", "backfill"),
        ("backfill", "2011-03-10T15:00Z", NOW, {"day": "2011-03-13"}, "2011-03-11", "backfill"),
        ("manual", "2011-03-11T00:00Z", NOW, {}, "2011-03-11", "named"),
        ("manual", "2011-03-11T00:00+09:00", NOW, {}, "2011-03-11", "named"),
        ("manual", NOW, NOW, {"day": "2011-03-13"}, "2011-03-13", "named"),
        ("manual", None, NOW, {"day": "2026-06-05"}, "2026-06-05", "named"),
        ("manual", NOW, NOW, {"day": None}, "2026-06-05", "latest"),
        ("manual", None, NOW, {}, "2026-06-05", "latest"),
    ],
)
def test_the_day_of_a_run(plugin, run_type, logical_date, run_after, conf, day, kind):
    run = SimpleNamespace(
        run_type=run_type,
        logical_date=logical_date and datetime.fromisoformat(logical_date),
        run_after=datetime.fromisoformat(run_after),
        conf=conf,
    )
    assert (str(plugin.days.tokyo_day(run)), plugin.days.run_kind(run)) == (day, kind)


def test_a_connection_becomes_a_url_with_only_the_extras_that_libpq_knows(plugin, monkeypatch):
    assert plugin.tasks.database_url() is None
    monkeypatch.setenv("AIRFLOW__CAUSAL_ETL__CONN_ID", "news")
    monkeypatch.setenv("AIRFLOW_CONN_NEWS", "postgres://etl:p%40ss%2F%20w%25@db:5433/news?sslmode=require&cursor=dict")
    assert parse_url(plugin.tasks.database_url()) == {
        "host": "db",
        "port": "5433",
        "dbname": "news",
        "user": "etl",
        "password": "p@ss/ w%",
        "sslmode": "require",
    }


def test_a_notifier_may_be_a_class_with_arguments_or_a_function(plugin, monkeypatch):
    monkeypatch.setenv("AIRFLOW__CAUSAL_ETL__NOTIFIER", "builtins.print")
    assert plugin.tasks.default_args()["on_failure_callback"] is print
    monkeypatch.setenv("AIRFLOW__CAUSAL_ETL__NOTIFIER", "airflow.providers.smtp.notifications.smtp.SmtpNotifier")
    monkeypatch.setenv("AIRFLOW__CAUSAL_ETL__NOTIFIER_KWARGS", '{"to": "desk@example.com"}')
    assert plugin.tasks.default_args()["on_failure_callback"].to == "desk@example.com"


@pytest.fixture
def task(plugin, settings, monkeypatch):
    for name, value in environment(settings).items():
        monkeypatch.setenv(name, value)
    return lambda name, **arguments: plugin.tasks.Task(task_id=name, arguments=arguments)


def test_a_failed_check_is_not_retried_but_an_unreachable_database_is(plugin, task, db, monkeypatch, tmp_path):
    ingest_and_run(db, [article("a", "大雪のため、列車が運休した。")])
    db.execute("DELETE FROM pairs")
    with pytest.raises(plugin.tasks.AirflowFailException, match="the stored counts differ"):
        task("check", day="2011-03-11").execute({})
    monkeypatch.setenv("CAUSAL_ETL_DATABASE_URL", f"postgresql://etl:hunter2@/news?host={tmp_path}")
    with pytest.raises(RuntimeError, match="Cannot reach the database") as failure:
        task("check", day="2011-03-11").execute({})
    assert "hunter2" not in str(failure.value)


@pytest.fixture
def blocked(db):
    """Makes `load` wait for a lock, and tells whether it is waiting."""
    ingest_and_run(db, [article("a", "大雪のため、列車が運休した。")])
    with db.transaction():
        db.lock("day 2011-03-11")
        yield lambda: db.value("SELECT count(*) FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))")


def test_killing_a_task_ends_its_process(task, blocked):
    load = task("load", days=["2011-03-11"])
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(load.execute, {})
        until(blocked, 90)
        load.on_kill()
        with pytest.raises(RuntimeError, match="killed by signal 9"):
            running.result(90)


def test_a_tasks_process_ends_when_its_worker_is_killed(settings, blocked, tmp_path):
    script = "from causal_tasks import Task; Task(task_id='load', arguments={'days': ['2011-03-11']}).execute({})"
    variables = environment(settings) | {"AIRFLOW_HOME": str(tmp_path), "PYTHONPATH": str(bundled("plugins"))}
    with subprocess.Popen([sys.executable, "-c", script], env=variables) as worker:
        try:
            until(blocked, 90)
            children = descendants(worker.pid)
        finally:
            worker.kill()
    assert children
    until(lambda: not alive(children), 90)
