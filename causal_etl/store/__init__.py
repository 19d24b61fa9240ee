"""The only code that talks to Postgres."""

from causal_etl.store.connection import connect
from causal_etl.store.database import Database, DatabaseError

__all__ = ["Database", "DatabaseError", "connect"]
