"""One connection, with the few verbs that the rest of the store needs."""

import io
import re
import signal
import socket
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from typing import Any
from weakref import WeakSet

import msgspec
import psycopg2
from psycopg2.extensions import TRANSACTION_STATUS_INTRANS, connection, cursor

from causal_etl.errors import CausalEtlError
from causal_etl.settings import Settings

Parameters = Sequence[Any] | Mapping[str, Any] | None
Row = dict[str, Any]

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_COPY_SPECIAL = re.compile("[\\\\\t\n\r\x00\ud800-\udfff]")
_COPY_ESCAPES = {"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"}
_cursor_numbers = count()
_databases: WeakSet["Database"] = WeakSet()


class DatabaseError(CausalEtlError):
    """Postgres could not be reached, or refused a statement."""


class Database:
    """A connection in autocommit, with the schema on its search path.

    `settings.database_url` is always set, to the embedded server if need be, so workers can connect with it.
    """

    def __init__(self, raw: connection, settings: Settings) -> None:
        self.raw = raw
        self.settings = settings
        self._copying = False
        _databases.add(self)

    @contextmanager
    def _cursor(self) -> Iterator[cursor]:
        try:
            with self.raw.cursor() as opened:
                yield opened
        except psycopg2.Error as error:
            cause = error.diag.message_primary or str(error).strip().partition("\n")[0]
            place = "The connection to Postgres was lost" if self.raw.closed else "Postgres"
            raise DatabaseError(f"{place}: {cause}") from error

    def execute(self, query: str, parameters: Parameters = None) -> int:
        """Run a statement, and give the number of rows that it touched."""
        with self._cursor() as opened:
            opened.execute(query, storable(parameters))
            return opened.rowcount

    def table(self, query: str, parameters: Parameters = None) -> tuple[list[str], list[tuple[Any, ...]]]:
        """The column names and the rows. A statement that returns nothing has no columns."""
        with self._cursor() as opened:
            opened.execute(query, storable(parameters))
            if opened.description is None:
                return [], []
            try:
                return [column.name for column in opened.description], opened.fetchall()
            except ValueError as error:
                raise DatabaseError(f"Python cannot hold a value in the result: {error}. Cast it to text.") from error

    def rows(self, query: str, parameters: Parameters = None) -> list[Row]:
        columns, rows = self.table(query, parameters)
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def column(self, query: str, parameters: Parameters = None) -> list[Any]:
        return [row[0] for row in self.table(query, parameters)[1]]

    def value(self, query: str, parameters: Parameters = None) -> Any:
        """The first column of the first row, or None."""
        return next(iter(self.column(query, parameters)), None)

    def stream(self, query: str, parameters: Parameters = None) -> Iterator[Row]:
        """Rows from a server-side cursor, in bounded memory. The connection stays free for other statements."""
        name = f"stream_{next(_cursor_numbers)}"
        self.execute(f"DECLARE {name} NO SCROLL CURSOR WITH HOLD FOR {query}", parameters)
        try:
            while rows := self.rows(f"FETCH 5000 FROM {name}"):
                yield from rows
        finally:
            with suppress(DatabaseError):
                self.execute(f"CLOSE {name}")

    def copy(self, table: str, rows: Sequence[Mapping[str, Any]]) -> None:
        """COPY rows in. All have the first one's keys, in its order; a list is an array and a dict is JSON."""
        if rows:
            columns = ", ".join(f'"{name}"' for name in rows[0])
            lines = "".join(["\t".join(map(_copy_field, row.values())) + "\n" for row in rows])
            self._copying = True
            try:
                with self._cursor() as opened:
                    opened.copy_expert(f"COPY {table} ({columns}) FROM STDIN", io.BytesIO(lines.encode()), 1 << 18)
            finally:
                self._copying = False

    @property
    def in_transaction(self) -> bool:
        return self.raw.get_transaction_status() == TRANSACTION_STATUS_INTRANS

    @contextmanager
    def transaction(self, mode: str = "") -> Iterator[None]:
        """All or nothing. `mode` is what may follow BEGIN, such as READ ONLY. An inner one joins the outer."""
        if self.in_transaction:
            yield
            return
        self.execute(f"BEGIN {mode}")
        try:
            yield
        except BaseException:
            with suppress(DatabaseError):
                self.execute("ROLLBACK")
            raise
        self.execute("COMMIT")

    @contextmanager
    def rehearsal(self) -> Iterator[None]:
        """A transaction that is never committed."""
        with self.transaction():
            self.execute("SAVEPOINT rehearsal")
            yield
            self.execute("ROLLBACK TO rehearsal")

    def interrupt(self) -> None:
        """Cancel the running statement, from any thread. A COPY is brief, and cancelling one loses the Ctrl-C."""
        if not self._copying:
            with suppress(psycopg2.Error):
                self.raw.cancel()

    def lock(self, name: str) -> None:
        """Wait for a lock that this schema's users share, and hold it until the transaction ends."""
        self.execute("SELECT pg_advisory_xact_lock(hashtext(%s), hashtext(%s))", (self.settings.schema, name))


@contextmanager
def interruptible() -> Iterator[None]:
    """Let Ctrl-C cancel this process's running statements, which Python would otherwise wait for."""
    receiver, sender = socket.socketpair()
    sender.setblocking(False)

    def cancel_on_signal() -> None:
        with receiver:
            while number := receiver.recv(1):
                for db in list(_databases) if number[0] in (signal.SIGINT, signal.SIGTERM) else ():
                    db.interrupt()

    threading.Thread(target=cancel_on_signal, daemon=True).start()
    with sender:
        former = signal.set_wakeup_fd(sender.fileno())
        try:
            yield
        finally:
            signal.set_wakeup_fd(former)


def storable(value: Any) -> Any:
    """Postgres holds no NUL or lone surrogate. Each becomes one U+FFFD, so that offsets stay true."""
    if isinstance(value, str):
        return _UNSTORABLE.sub("\ufffd", value)
    if isinstance(value, Mapping):
        return {storable(key): storable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(storable, value))
    return value


def _copy_field(value: Any) -> str:
    if value is None:
        return "\\N"
    if isinstance(value, str):
        return _COPY_SPECIAL.sub(_copy_escape, value)
    if isinstance(value, dict):
        return _copy_field(msgspec.json.encode(storable(value)).decode())
    if isinstance(value, list | tuple):
        return _copy_field(_array(value))
    return str(value)


def _copy_escape(special: re.Match[str]) -> str:
    return _COPY_ESCAPES.get(special[0], "\ufffd")


def _array(items: Iterable[Any]) -> str:
    quoted = ('"' + str(item).replace("\\", "\\\\").replace('"', '\\"') + '"' for item in items)
    return "{" + ",".join(quoted) + "}"
