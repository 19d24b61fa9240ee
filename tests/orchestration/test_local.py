"""`causal-etl airflow`, and the DAGs under a real scheduler, API server and DAG processor."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
from configparser import ConfigParser
from contextlib import contextmanager
from datetime import datetime, timedelta
from email.utils import format_datetime

import httpx
import psutil
import pytest

from causal_etl.bundled import bundled
from causal_etl.local_airflow.config import Home
from causal_etl.local_airflow.stack import Stack
from causal_etl.records import TOKYO
from causal_etl.settings import Settings
from causal_etl.store import connect
from tests.conftest import SAMPLE, environment, run_cli, snapshot
from tests.ingest.web import Site, item, page, rss
from tests.orchestration.helpers import DAYS, RANGE, alive, descendants, finished_run, rows_of_run, until


@pytest.fixture
def local(tmp_path):
    return Settings(home=str(tmp_path / "私の home 100%"))


@contextmanager
def started(settings, *arguments):
    command = [sys.executable, "-m", "causal_etl", "airflow", *arguments]
    with subprocess.Popen(command, env=environment(settings), stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def test_the_configuration_is_private_and_keeps_secrets_and_edits(local, monkeypatch):
    home = Home(local.home)
    home.folder.mkdir(parents=True)
    path = home.folder / "airflow.cfg"
    path.write_text("[core]\nparallelism = 7\n[api]\nhost = 0.0.0.0\n")
    seen = []
    for port in (1, 2):
        home.configure("postgresql://", port)
        (config := ConfigParser()).read(path, encoding="utf-8")
        seen.append((config["api_auth"]["jwt_secret"], config["core"]["fernet_key"], home.password))
    assert seen[0] == seen[1]
    assert (config["core"]["parallelism"], config["api"]["host"], home.address[-2:]) == ("7", "127.0.0.1", ":2")
    assert {file.stat().st_mode & 0o777 for file in home.folder.iterdir()} == {0o600}
    monkeypatch.setenv("AIRFLOW__DATABASE__SQL_ALCHEMY_CONN", "another Airflow's")
    assert "another Airflow's" not in home.environment().values()


def test_a_port_in_use_is_refused(local):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run_cli(local, "airflow", "up", "--port", taken.getsockname()[1])
    assert done.returncode == 1
    assert "Choose another with --port" in done.stderr


@pytest.mark.parametrize(
    ("first", "last", "cause"),
    [("2011-03-11", "2999-01-01", "has not ended in Tokyo"), ("1011-03-11", "2011-03-13", "at most 3,660 days")],
)
def test_a_range_that_cannot_be_backfilled_is_refused(local, first, last, cause):
    done = run_cli(local, "airflow", "backfill", "--from", first, "--to", last)
    assert done.returncode == 2
    assert cause in done.stderr


def test_a_kept_server_and_its_children_end_when_their_owner_is_killed(tmp_path):
    script = """if True:
        import os, pathlib, time
        from causal_etl.local_airflow.keeper import kept
        with kept(["sh", "-c", "setsid sleep 600 & sleep 600; :"], os.environ, pathlib.Path(os.devnull)):
            time.sleep(600)
    """
    with subprocess.Popen([sys.executable, "-c", script]) as owner:
        try:
            family = until(lambda: len(found := descendants(owner.pid)) == 4 and found, 90)
        finally:
            owner.kill()
    until(lambda: not alive(family), 90)


@pytest.mark.slow
def test_a_backfill_covers_its_three_days_with_the_rows_of_run(local, settings, tmp_path, monkeypatch):
    archive = tmp_path / "archive.jsonl"
    beside = [{"published": day, "body": "大雪のため、列車が運休した。"} for day in ("2011-03-10", "2011-03-14")]
    archive.write_bytes(SAMPLE.read_bytes() + "".join(json.dumps(each) + "\n" for each in beside).encode())
    monkeypatch.setenv("CAUSAL_ETL_ARCHIVES", str(archive))
    with started(local, "backfill", *RANGE) as backfill:
        assert backfill.wait(900) == 0
    with connect(local) as db:
        assert db.column("SELECT day::text FROM days ORDER BY 1") == DAYS
        assert snapshot(db) == rows_of_run(settings, archive)
        assert db.value("SELECT sum(items) FROM stage_runs WHERE stage = 'extract'") == 61


@pytest.mark.slow
def test_up_crawls_publishes_takes_triggers_and_stops(local, tmp_path, monkeypatch):
    home = Home(local.home)
    home.folder.mkdir(parents=True)
    (home.folder / "airflow.cfg").write_text("[core]\ndags_are_paused_at_creation = True\n")  # to set the order
    yesterday = datetime.now(TOKYO) - timedelta(1)
    with Site() as site:
        site.routes["/feed"] = rss(item(site.url + "/snow", when=format_datetime(yesterday)))
        site.routes["/snow"] = page(published=yesterday.isoformat())
        monkeypatch.setenv("CAUSAL_ETL_FEEDS", site.url + "/feed")
        (archive := tmp_path / "archive.jsonl").write_bytes(SAMPLE.read_bytes())
        monkeypatch.setenv("CAUSAL_ETL_ARCHIVES", str(archive))
        with started(local, "up", "--port", "0") as up:
            assert up.stdout.readline() == f"Airflow is ready at {home.address}\n"
            api = Stack(local).api()
            assert httpx.get(f"{home.address}/api/v2/dags", trust_env=False).status_code == 401
            assert "already running" in run_cli(local, "airflow", "up", "--port", 0).stderr
            assert "is paused" in run_cli(local, "airflow", "backfill", *RANGE).stderr

            check_the_schedules(api, local, str(yesterday.date()))
            check_the_triggers(api)
            archive.unlink()
            failed = run_cli(local, "airflow", "backfill", "--from", DAYS[0], "--to", DAYS[0])
            assert failed.returncode == 1
            assert f"{DAYS[0]}, task ingest: causal-etl: archives: {archive} is not on this worker" in failed.stderr

            family = descendants(up.pid)
            sockets = [each for process in alive(family) for each in process.net_connections()]
            assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
            up.send_signal(signal.SIGINT)
            assert up.wait(300) == 0
            assert [process for process in alive(family) if process.name() != "postgres"] == []
    until(lambda: not alive(family))


def check_the_schedules(api, local, yesterday):
    with connect(local) as db:
        api.call("PATCH", "dags/causal_crawl", json={"is_paused": False})
        assert finished_run(api, "causal_crawl", run_type="scheduled")["state"] == "success"
        assert db.table("SELECT count(*), (SELECT count(*) FROM pairs) FROM articles")[1] == [(1, 0)]

        api.call("PATCH", "dags/causal_daily", json={"is_paused": False})
        assert finished_run(api, "causal_daily", run_type="scheduled")["state"] == "success"
        assert db.column("SELECT day::text FROM days") == [yesterday]
        assert "大雪" in db.column("SELECT cause_text FROM pairs")
    assert [event["extra"] for event in api.call("GET", "assets/events")["asset_events"]] == [{"days": [yesterday]}]


def check_the_triggers(api):
    triggers = {
        "dated": {"logical_date": "2012-01-01T15:00:00Z"},
        "parameter": {"logical_date": None, "conf": {"day": "2012-02-03"}},
        "neither": {"logical_date": None},
    }
    for name, body in triggers.items():
        run = api.call("POST", "dags/causal_daily/dagRuns", json=body | {"dag_run_id": name})
    today = datetime.fromisoformat(run["run_after"]).astimezone(TOKYO).date()
    for name, day in zip(triggers, ("2012-01-02", "2012-02-03", today), strict=True):
        assert finished_run(api, "causal_daily", run_id_pattern=name)["state"] == "success"
        links = api.call("GET", f"dags/causal_daily/dagRuns/{name}/taskInstances/check/links")["extra_links"]
        assert links == {"Explore this day": f"/causal/?from={day}&to={day}"}


@pytest.mark.slow
def test_dags_test_uses_a_connection_keeps_its_password_and_calls_the_notifier(settings, db, tmp_path):
    """CAUSAL_ETL_TEST_AIRFLOW names the `airflow` of another environment, to try another version."""
    program = os.environ.get("CAUSAL_ETL_TEST_AIRFLOW")
    found = db.raw.info
    password = found.password or "hunter2-hunter2"
    connection = {"host": found.host, "port": found.port, "login": found.user, "schema": found.dbname}
    (tmp_path / "alerts.py").write_text("def notify(context): print('ALERT', context['ti'].task_id)")
    variables = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(tmp_path), *filter(None, [os.environ.get("PYTHONPATH")])]),
        "AIRFLOW_HOME": str(tmp_path),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "AIRFLOW__CORE__DEFAULT_TASK_RETRY_DELAY": "1",
        "AIRFLOW__CORE__DAGS_FOLDER": str(bundled("dags")),
        "AIRFLOW__CORE__PLUGINS_FOLDER": str(bundled("plugins")),
        "AIRFLOW__CAUSAL_ETL__PYTHON": sys.executable,
        "AIRFLOW__CAUSAL_ETL__NOTIFIER": "alerts.notify",
        "AIRFLOW__CAUSAL_ETL__CONN_ID": "news",
        "AIRFLOW_CONN_NEWS": json.dumps(connection | {"conn_type": "postgres", "password": password}),
        "CAUSAL_ETL_SCHEMA": settings.schema,
        "CAUSAL_ETL_ARCHIVES": str(SAMPLE),
    }

    def airflow(*arguments):
        command = [*([program] if program else [sys.executable, "-m", "airflow"]), *arguments]
        done = subprocess.run(command, env=variables, cwd=tmp_path, capture_output=True, text=True, timeout=600)
        return done.returncode, done.stdout + done.stderr

    assert airflow("db", "migrate")[0] == 0
    status, output = airflow("dags", "test", "causal_daily", DAYS[1])
    assert status == 0, output
    assert db.column("SELECT day::text FROM days WHERE pairs > 0") == [DAYS[1]]
    assert "ALERT" not in output
    assert password not in output
    assert not [file for file in tmp_path.rglob("*") if file.is_file() and password.encode() in file.read_bytes()]

    db.execute("DELETE FROM chain_steps")
    status, output = airflow("dags", "test", "causal_daily", "--conf", json.dumps({"day": DAYS[1]}))
    assert status == 1
    assert re.findall(r"ALERT (\w+)", output) == ["check"]

    # No text is lacking now, so the day must be published although no extraction runs.
    status, output = airflow("dags", "test", "causal_daily", DAYS[1], "--conf", json.dumps({"rebuild": True}))
    assert status == 0, output
    assert db.value("SELECT count(*) FROM chain_steps") > 0
