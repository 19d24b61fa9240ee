"""Reach the database that the settings name, or the embedded one."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from urllib.parse import quote, urlencode

import psycopg2
from msgspec.structs import replace
from psycopg2.extensions import connection, parse_dsn

from causal_etl.errors import SettingsError
from causal_etl.settings import Settings
from causal_etl.store.database import Database, DatabaseError
from causal_etl.store.migrations import migrate
from causal_etl.store.server import Server

_DEFAULTS = {"connect_timeout": "10", "application_name": "causal-etl", "keepalives_idle": "60"}


@contextmanager
def connect(settings: Settings) -> Iterator[Database]:
    """A connection to a database whose schema is up to date."""
    with reach(settings) as url, closing(_open(url)) as raw:
        db = Database(raw, replace(settings, database_url=url))
        # JIT compiling costs more than any of our queries takes.
        db.execute(f"""SET search_path = "{settings.schema}"; SET timezone = 'Asia/Tokyo'; SET jit = off""")
        migrate(db)
        yield db


def reach(settings: Settings) -> AbstractContextManager[str]:
    """The database's URL. The embedded server runs for as long as this is open."""
    url = settings.database_url
    return nullcontext(url) if url else Server(settings.home, settings.schema).in_use()


def server_version(url: str) -> int:
    with closing(_open(url)) as raw:
        return raw.server_version


def without_password(url: str) -> str:
    parts = {name: value for name, value in parse_url(url).items() if "password" not in name}
    return "postgresql://?" + urlencode(parts, quote_via=quote)


def parse_url(url: str) -> dict[str, str]:
    """libpq's messages quote what it could not parse, which may be the password, so we give our own."""
    try:
        parts = parse_dsn(re.sub(r"^postgresql\+\w+:", "postgresql:", url))
    except psycopg2.Error:
        parts = None
    if not parts or any("@" in parts.get(name, "") for name in ("host", "port", "dbname")):
        raise SettingsError(
            "database_url: write it as postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
            "with any @ / % in the password as %40 %2F %25."
        )
    return parts


def _open(url: str) -> connection:
    parts = _DEFAULTS | parse_url(url) | {"client_encoding": "UTF8"}
    try:
        raw = psycopg2.connect(psycopg2.extensions.make_dsn(**parts))
    except psycopg2.Error as error:
        raise DatabaseError("Cannot reach the database: " + str(error).strip().partition("\n")[0]) from None
    raw.autocommit = True
    return raw
