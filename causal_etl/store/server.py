"""The embedded Postgres: started on demand on a private socket, and stopped when its last user leaves."""

import fcntl
import os
import shutil
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO
from urllib.parse import quote

from causal_etl.errors import CausalEtlError
from causal_etl.records import digest
from causal_etl.store.launcher import MAJOR, Launcher

_START_SECONDS = 300  # recovery after a crash replays up to max_wal_size
_START_ATTEMPTS = 10  # a killed server's backends take a moment to let go of its memory
_OPTIONS = {
    "listen_addresses": "",
    "timezone": "Asia/Tokyo",
    "shared_buffers": "256MB",
    "work_mem": "32MB",
    "max_wal_size": "2GB",
    "random_page_cost": "1.1",
    "io_method": "sync",
    # The log must not keep text that `forget` has removed.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
}


class Server:
    """The server whose data lies under `home`. Any number of processes may share it."""

    def __init__(self, home: str, schema: str = "causal") -> None:
        self.home = Path(home).expanduser().resolve()
        self._schema = schema
        self._data = self.home / "postgres"
        self._pid_file = self._data / "postmaster.pid"
        self._log = self.home / "postgres.log"
        self._kept = self.home / "postgres.kept"
        # A socket's path may hold only about 100 bytes, so it cannot lie under `home`.
        self._launcher = Launcher(Path("/tmp") / f"causal-etl-{os.geteuid()}-{digest(str(self.home))}")

    @property
    def url(self) -> str:
        return f"postgresql://postgres@/postgres?host={quote(str(self._launcher.sockets))}"

    @contextmanager
    def in_use(self) -> Iterator[str]:
        """Give the URL of the running server. The locks are the kernel's, so a killed process frees its own."""
        with self._lock_file("users") as users:
            with self._control():
                fcntl.flock(users, fcntl.LOCK_SH)
                self._start()
            try:
                yield self.url
            finally:
                with self._control():
                    if not self._kept.exists() and _alone(users):
                        self._stop()
                    fcntl.flock(users, fcntl.LOCK_UN)

    def keep(self) -> None:
        """Start the server, and leave it running until `release`."""
        with self._control():
            self._start()
            self._kept.touch()

    def release(self) -> bool:
        """Stop the server. False if a command still uses it: it then stops when that one ends."""
        with self._control(), self._lock_file("users") as users:
            self._kept.unlink(missing_ok=True)
            if alone := _alone(users):
                self._stop()
            return alone

    def _lock_file(self, name: str) -> IO[str]:
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        return (self.home / f"postgres.{name}.lock").open("a")

    @contextmanager
    def _control(self) -> Iterator[None]:
        with self._lock_file("control") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _answers(self) -> bool:
        if not self._launcher.owns_folder():
            return False
        with socket.socket(socket.AF_UNIX) as client:
            return client.connect_ex(str(self._launcher.sockets / ".s.PGSQL.5432")) == 0

    def _ready(self) -> bool:
        with suppress(FileNotFoundError):
            return self._pid_file.read_bytes().split()[-1:] == [b"ready"] and self._answers()
        return False

    def _start(self) -> None:
        deadline = time.monotonic() + _START_SECONDS
        process, attempts = None, 0
        while not self._ready():
            starting = process.returncode is None if process else self._answers()
            if time.monotonic() > deadline or (not starting and attempts == _START_ATTEMPTS):
                raise self._failure("did not start")
            if not starting:
                time.sleep(0.3 if attempts else 0)
                process, attempts = self._spawn(), attempts + 1
            time.sleep(0.005)

    def _spawn(self) -> subprocess.Popen[bytes]:
        self._launcher.prepare()
        with os.fdopen(os.open(self._log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND, 0o600), "wb") as log:
            if not self._data.exists():
                self._create(log)
            if (found := (self._data / "PG_VERSION").read_text().strip()) != MAJOR:
                raise CausalEtlError(f"{self._data} holds data of Postgres {found}; this release runs {MAJOR}.")
            options = _OPTIONS | {"search_path": f"{self._schema},public"}
            process = self._launcher.postgres(self._data, [f"--{name}={value}" for name, value in options.items()], log)
        threading.Thread(target=process.wait, daemon=True).start()  # Postgres takes a zombie for a running server
        return process

    def _create(self, log: IO[bytes]) -> None:
        """Build the cluster aside and then rename it, so that a kill never leaves half of one."""
        for abandoned in self.home.glob("postgres.new-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        fresh = self.home / f"postgres.new-{os.getpid()}"
        fresh.mkdir(mode=0o700)
        if not self._launcher.initdb(fresh, log):
            raise self._failure("could not be created")
        fresh.rename(self._data)

    def _stop(self) -> None:
        with suppress(FileNotFoundError, ProcessLookupError):
            if self._answers():
                os.kill(int(self._pid_file.read_bytes().split()[0]), signal.SIGINT)
                deadline = time.monotonic() + _START_SECONDS
                while self._pid_file.exists() and time.monotonic() < deadline:
                    time.sleep(0.005)
        self._launcher.clean()

    def _failure(self, what: str) -> CausalEtlError:
        lines = self._log.read_text(errors="replace").strip().splitlines() if self._log.exists() else []
        causes = [line for line in lines if any(word in line for word in ("FATAL", "PANIC", "error"))] or lines
        return CausalEtlError(f"The embedded Postgres in {self.home} {what}: {causes[-1] if causes else 'no answer'}")


def _alone(users: IO[str]) -> bool:
    try:
        fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
