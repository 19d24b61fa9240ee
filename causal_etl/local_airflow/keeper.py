"""Run a server so that it, and all that it starts, ends with its owner, however the owner ends.

The owner holds a pipe to a small process, this module, which stops the server when the pipe closes.
"""

import select
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

_GRACE_SECONDS = 20


@contextmanager
def kept(
    command: Sequence[str], environment: Mapping[str, str], log: Path, folder: Path | None = None
) -> Iterator[subprocess.Popen[bytes]]:
    """Gives the keeper, whose exit status is the server's."""
    with log.open("wb") as output:
        keeper = subprocess.Popen(
            [sys.executable, "-P", __file__, *command],
            env=environment,
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,  # Ctrl-C goes to the owner alone, which then stops its servers in order
        )
    try:
        yield keeper
    finally:
        keeper.communicate()  # closes the pipe and, unlike `with`, waits even after Ctrl-C


def _keep(command: Sequence[str]) -> int:
    server = subprocess.Popen(command, stdin=subprocess.DEVNULL)
    family: set[psutil.Process] = set()
    closed = False
    while not closed and server.poll() is None:
        closed = bool(select.select([sys.stdin], [], [], 1)[0])
        # Remembered as we go: once the server has died, its children can no longer be found.
        family = {*filter(_alive, family), *psutil.Process().children(recursive=True)}
    for stop in (psutil.Process.terminate, psutil.Process.kill):
        for process in family:
            with suppress(psutil.NoSuchProcess):
                stop(process)
        deadline = time.monotonic() + _GRACE_SECONDS
        while any(map(_alive, family)) and time.monotonic() < deadline:
            time.sleep(0.1)
    return server.wait()


def _alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


if __name__ == "__main__":
    sys.exit(_keep(sys.argv[1:]))
