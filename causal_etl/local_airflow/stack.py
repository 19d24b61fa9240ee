"""Start and stop the local Airflow's components."""

import fcntl
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from msgspec.structs import replace

from causal_etl.errors import CausalEtlError
from causal_etl.local_airflow.api import Api
from causal_etl.local_airflow.config import HOST, USER, Home
from causal_etl.local_airflow.keeper import kept
from causal_etl.settings import Settings
from causal_etl.store import connect, scheduling
from causal_etl.store.server import Server

_START_SECONDS = 600
_DATABASE = "airflow"


class AlreadyRunning(CausalEtlError):
    """Another process runs this home's Airflow."""


class Stack:
    def __init__(self, settings: Settings) -> None:
        self.home = Home(settings.home)
        self._settings = settings
        self._components: dict[str, subprocess.Popen[bytes]] = {}

    def api(self) -> Api:
        return Api(self.home.address, USER, self.home.password)

    @contextmanager
    def running(self, port: int, scheduled: bool = True) -> Iterator[Api]:
        """Port 0 is any free one. Without `scheduled`, only backfills and triggered runs are done."""
        environment = self.home.environment() | {"AIRFLOW__SCHEDULER__USE_JOB_SCHEDULE": str(scheduled)}
        with self._alone(), ExitStack() as started:

            def start(name: str, *options: str) -> subprocess.Popen[bytes]:
                command = [sys.executable, "-P", "-m", "airflow", name, *options]
                return started.enter_context(kept(command, environment, self.home.logs / f"{name}.log"))

            port = _free(port)
            self.home.configure(started.enter_context(self._database()), port)
            if start("db", "migrate").wait():
                raise self._failure("db")
            api = self.api()
            self._components = {name: start(name) for name in ("api-server", "dag-processor")}
            self._await(api.has_dags)
            # Last to start and first to stop, since its tasks report to the API server.
            self._components["scheduler"] = start("scheduler", "--skip-serve-logs")
            self._await(lambda: api.healthy("scheduler"))
            yield api

    @contextmanager
    def joined(self, on_start: Callable[[], object]) -> Iterator[Api]:
        """The Airflow that is running, or else one with no schedule that lasts as long as this is open."""
        if self._in_use():
            self._await(lambda: not self._in_use() or (self.home.passwords.exists() and self.api().has_dags()))
        if self._in_use():
            yield self.api()
        else:
            on_start()
            with self.running(0, scheduled=False) as api:
                yield api

    def check(self) -> None:
        """Raise if a component that this process started has ended."""
        for name, component in self._components.items():
            if component.poll() is not None:
                raise self._failure(name)

    def _in_use(self) -> bool:
        with suppress(AlreadyRunning), self._alone():
            return False
        return True

    @contextmanager
    def _alone(self) -> Iterator[None]:
        for folder in (self.home.parent, self.home.folder, self.home.logs):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (self.home.folder / "running.lock").open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise AlreadyRunning(f"The Airflow in {self.home.folder} is already running.") from None
            yield

    @contextmanager
    def _database(self) -> Iterator[str]:
        """Airflow's own tables are always on the embedded server, wherever the articles are."""
        with Server(self._settings.home, self._settings.schema).in_use() as url:
            with connect(replace(self._settings, database_url=url)) as db:
                scheduling.create_airflow_database(db, _DATABASE)
            yield url.replace("postgresql:", "postgresql+psycopg2:", 1).replace("/postgres?", f"/{_DATABASE}?", 1)

    def _await(self, ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while not ready():
            self.check()
            if time.monotonic() > deadline:
                raise CausalEtlError(f"Airflow was not ready in {_START_SECONDS} s. Its logs are in {self.home.logs}.")
            time.sleep(0.5)

    def _failure(self, name: str) -> CausalEtlError:
        log = self.home.logs / f"{name}.log"
        last_line = log.read_text(errors="replace").strip().rpartition("\n")[2]
        return CausalEtlError(f"`airflow {name}` ended. The last line of {log}: {last_line}")


def _free(port: int) -> int:
    try:
        with socket.create_server((HOST, port)) as probe:
            return probe.getsockname()[1]
    except OSError as error:
        raise CausalEtlError(f"Cannot listen on port {port}: {error.strerror}. Choose another with --port.") from error
