"""docker-compose.yaml: its rules, and its own commands and settings run as plain processes, with no Docker."""

import os
import re
import secrets
import shlex
import shutil
import subprocess
import sys
from base64 import urlsafe_b64encode
from contextlib import ExitStack, suppress
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest
import yaml

from causal_etl.local_airflow.api import Api
from causal_etl.local_airflow.keeper import kept
from causal_etl.settings import Settings
from causal_etl.store import connect
from tests.conftest import SAMPLE, snapshot
from tests.orchestration.helpers import DAYS, descendants, free_port, rows_of_run, task_instances, until

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
SECRETS = {name: secrets.token_hex(32) for name in re.findall(r"(?m)^(\w+)=$", (ROOT / ".env.example").read_text())}
SECRETS["AIRFLOW_FERNET_KEY"] = urlsafe_b64encode(secrets.token_bytes(32)).decode()


def compose_config(variables):
    program = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    command = [*program, "--env-file", ROOT / ".env.example", "--file", ROOT / "docker-compose.yaml", "config"]
    return subprocess.run(command, env={"PATH": os.environ["PATH"]} | variables, capture_output=True, text=True)


@pytest.fixture(scope="module")
def services():
    done = compose_config(SECRETS)
    assert done.returncode == 0, done.stderr
    return yaml.safe_load(done.stdout)["services"]


@pytest.mark.parametrize("secret", SECRETS)
def test_no_secret_has_a_default(secret):
    done = compose_config(SECRETS | {secret: ""})
    assert done.returncode != 0
    assert "set it in .env" in done.stderr


def test_ports_are_on_loopback_and_every_server_has_a_health_check(services):
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert [port["host_ip"] if isinstance(port, dict) else port.split(":")[0] for port in ports] == ["127.0.0.1"] * 2
    assert [name for name, service in services.items() if "healthcheck" not in service] == ["migrate"]
    assert not {"ports", "container_name"} & set(services["worker"])  # either would stop --scale


class Containers(ExitStack):
    """Each service gets a home and a /data of its own. Host names, ports and the image's paths become ours."""

    def __init__(self, services, folder):
        super().__init__()
        self.services, self.folder = services, folder
        self.ports = {port: str(free_port()) for port in ("5432", "6379", "8080")}

    def translate(self, text, name):
        text = re.sub(r"\b(?:postgres|redis|api-server)(?=:\d)|0\.0\.0\.0", "127.0.0.1", text.replace("$$", "$"))
        text = re.sub(r"\b(5432|6379|8080)\b", lambda port: self.ports[port[0]], text)
        return text.replace("/opt/airflow", str(self.folder / name)).replace("/opt/causal-etl", str(ROOT))

    def environment(self, service, name):
        image = dict(re.findall(r"(AIRFLOW\w+)=(\S+)", (ROOT / "Dockerfile").read_text()))
        own = {
            key: self.translate(value, name) for key, value in (image | self.services[service]["environment"]).items()
        }
        return own | {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"], postgres_programs()]),
            "PYTHONPATH": str(ROOT),
            "HOME": str(self.folder / name),
            "AIRFLOW__CAUSAL_ETL__SHARD_SIZE": "15",
            # Only the backfill is wanted, and sooner news of a dead worker than the default five minutes.
            "AIRFLOW__SCHEDULER__USE_JOB_SCHEDULE": "false",
            "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT": "40",
            "AIRFLOW__CORE__DEFAULT_TASK_RETRY_DELAY": "1",
        }

    def start(self, service, *more, name=None):
        name = name or service
        (data := self.folder / name / "data").mkdir(parents=True)
        shutil.copy(SAMPLE, data)
        (data / "causal-etl.toml").write_text(f'archives = ["{SAMPLE.name}"]')
        command = [self.translate(word, name) for word in self.services[service]["command"]]
        log = self.folder / f"{name}.log"
        return self.enter_context(kept([*command, *more], self.environment(service, name), log, data))

    def await_health(self, service):
        kind, *words = (self.translate(word, service) for word in self.services[service]["healthcheck"]["test"])
        command = ["sh", "-c", *words] if kind == "CMD-SHELL" else words
        variables = self.environment(service, service)
        until(lambda: subprocess.run(command, env=variables, cwd="/", capture_output=True).returncode == 0)

    def start_postgres(self):
        """What the official image's entry point does."""
        service, programs = self.services["postgres"], Path(postgres_programs())
        folder = Path(self.enter_context(TemporaryDirectory(dir="/tmp")))
        as_owner = []
        if os.geteuid() == 0:
            shutil.chown(folder, "postgres")
            as_owner = ["setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups"]
        initdb = [programs / "initdb", "-D", "data", "-U", "postgres", "-E", "UTF8", "--auth-host=scram-sha-256"]
        subprocess.run([*as_owner, *initdb], cwd=folder, check=True, capture_output=True)
        options = shlex.split(service["command"][-1].partition("docker-entrypoint.sh postgres")[2])
        place = ["-D", "data", "-h", "127.0.0.1", "-p", self.ports["5432"], "-k", folder]
        command = [*as_owner, programs / "postgres", *place, *options]
        self.enter_context(kept(command, os.environ, self.folder / "postgres.log", folder))
        self.await_health("postgres")
        psql = [programs / "psql", "-h", folder, "-p", self.ports["5432"], "-U", "postgres", "-v", "ON_ERROR_STOP=1"]
        subprocess.run(psql, input=service["environment"]["FIRST_START_SQL"], text=True, check=True)


def postgres_programs():
    return str(max(Path("/usr/lib/postgresql").glob("*/bin")))


def is_loading(worker):
    with suppress(psutil.Error):
        return any(process.cmdline()[-2:] == ["task", "load"] for process in descendants(worker.pid))


def test_celery_workers_backfill_the_rows_of_run_though_one_is_killed(services, settings, tmp_path):
    with Containers(services, tmp_path) as containers:
        containers.start_postgres()
        containers.start("redis", "--bind", "127.0.0.1", "--port", containers.ports["6379"])
        containers.await_health("redis")
        assert containers.start("migrate").wait(600) == 0
        for service in ("api-server", "dag-processor", "scheduler"):
            containers.start(service)
        containers.await_health("api-server")
        workers = [containers.start("worker"), containers.start("worker", "--celery-hostname=second", name="second")]
        for service in ("dag-processor", "scheduler", "worker"):
            containers.await_health(service)
        api = Api(f"http://127.0.0.1:{containers.ports['8080']}", "admin", SECRETS["AIRFLOW_ADMIN_PASSWORD"])
        until(api.has_dags)

        first, last = date.fromisoformat(DAYS[0]), date.fromisoformat(DAYS[-1])
        url = containers.environment("worker", "worker")["CAUSAL_ETL_DATABASE_URL"]
        with connect(Settings(database_url=url)) as db:
            # Each load stops at this lock with its rows written but not committed. One worker cannot hold all three.
            with db.transaction():
                db.lock("events")
                api.start_backfill(first, last, rebuild=False, on_wait=pytest.fail)
                until(lambda: db.value("SELECT count(*) FROM pg_locks WHERE NOT granted") == 3, 900)
                until(lambda: all(map(is_loading, workers)))
                for process in descendants(workers[0].pid):
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
            until(lambda: not api.call("GET", "dags/~/dagRuns", params={"state": "running"})["total_entries"])
            assert api.await_runs(first, last, print) == []
            assert snapshot(db) == rows_of_run(settings)

        tasks = task_instances(api)
        assert {task["state"] for task in tasks} <= {"success", "skipped"}
        assert "load" in {task["task_id"] for task in tasks if task["try_number"] > 1}
        assert max(task["map_index"] for task in tasks if task["task_id"] == "tokenize_and_extract") > 0
        xcom = subprocess.check_output(
            [
                f"{postgres_programs()}/pg_dump",
                "--data-only",
                containers.environment("worker", "worker")["AIRFLOW__DATABASE__SQL_ALCHEMY_CONN"].replace(
                    "+psycopg2", ""
                ),
            ],
            text=True,
        )
    written = xcom + "".join(log.read_text() for log in tmp_path.rglob("*.log"))
    assert "Explore" in xcom
    assert [name for name, secret in SECRETS.items() if secret in written] == []
