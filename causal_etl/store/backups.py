"""Backups, by pg_dump and pg_restore."""

import os
import shutil
import subprocess
from pathlib import Path
from tempfile import NamedTemporaryFile

from causal_etl.settings import Settings
from causal_etl.store.connection import parse_url, reach, server_version, without_password
from causal_etl.store.database import Database, DatabaseError
from causal_etl.store.launcher import VERSION, program


def dump(db: Database, file: Path) -> None:
    """An earlier backup at this path is replaced only by a whole one."""
    with NamedTemporaryFile(dir=file.parent, prefix=file.name, delete=False) as partial:
        try:
            _run(
                "pg_dump",
                str(db.settings.database_url),
                "--format=custom",
                f"--schema={db.settings.schema}",
                f"--file={partial.name}",
            )
            Path(partial.name).replace(file)
        finally:
            Path(partial.name).unlink(missing_ok=True)


def restore(settings: Settings, file: Path) -> None:
    """All or nothing, so it fails with no harm where the schema exists."""
    with reach(settings) as url:
        _run("pg_restore", url, "--single-transaction", "--no-owner", "--no-privileges", str(file.resolve()))


def _program(name: str, url: str) -> str:
    """Ours for the embedded server, else the user's: another release can write a dump that will not restore."""
    if server_version(url) == VERSION:
        return str(program(name))
    if found := shutil.which(name):
        return found
    raise DatabaseError(f"{name} is not on the path. Install the client programs of your Postgres server's release.")


def _run(name: str, url: str, *arguments: str) -> None:
    # Any local user can read a command line, so the password goes in the environment.
    secret = {"PGPASSWORD": password} if (password := parse_url(url).get("password")) else {}
    command = [_program(name, url), "--no-password", f"--dbname={without_password(url)}", *arguments]
    done = subprocess.run(command, env=os.environ | secret, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise DatabaseError(done.stderr.strip().partition("\n")[0])
