"""Each test gets a schema of its own, on CAUSAL_ETL_TEST_DATABASE_URL or else on an embedded server."""

import os
import signal
import subprocess
import sys
from datetime import datetime
from uuid import uuid4

import pytest
from hypothesis import settings as hypothesis_settings

from causal_etl.bundled import bundled
from causal_etl.ingest import read_articles
from causal_etl.pipeline.ingest import ingest
from causal_etl.pipeline.run import plan, run
from causal_etl.records import Article
from causal_etl.settings import Settings
from causal_etl.store import connect

SAMPLE = bundled("examples") / "sample.jsonl"

# A shell's background job inherits an ignored SIGINT, and would pass that on to the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def no_outside_settings(tmp_path_factory):
    """No test may reach the developer's own database or settings file."""
    folder = tmp_path_factory.mktemp("outside")
    (folder / "empty.toml").touch()
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("CAUSAL_ETL_") and "_TEST_" not in name]:
            patch.delenv(name)
        patch.setenv("CAUSAL_ETL_HOME", str(folder / "home"))
        patch.setenv("CAUSAL_ETL_CONFIG", str(folder / "empty.toml"))
        yield


@pytest.fixture(scope="session")
def database_url(tmp_path_factory):
    if url := os.environ.get("CAUSAL_ETL_TEST_DATABASE_URL"):
        yield url
    else:
        with connect(Settings(home=str(tmp_path_factory.mktemp("server")))) as db:
            db.execute("ALTER SYSTEM SET fsync = off")  # hundreds of schemas take long to flush
            db.execute("SELECT pg_reload_conf()")
            yield db.settings.database_url


@pytest.fixture(scope="session")
def new_settings(database_url, tmp_path_factory):
    """Makes settings that name a fresh schema."""

    def make(**values):
        home = str(tmp_path_factory.mktemp("home"))
        return Settings(
            **{"home": home, "database_url": database_url, "schema": f"test_{uuid4().hex}", "workers": 1} | values
        )

    return make


@pytest.fixture
def settings(new_settings):
    return new_settings()


@pytest.fixture
def db(settings):
    with connect(settings) as db:
        yield db


def environment(settings):
    """The variables that make another process use these settings' database."""
    named = {"HOME": settings.home, "DATABASE_URL": settings.database_url, "SCHEMA": settings.schema}
    return os.environ | {f"CAUSAL_ETL_{name}": value for name, value in named.items() if value}


def run_cli(settings, *arguments, **options):
    """Runs `causal-etl` as a user would."""
    command = [sys.executable, "-m", "causal_etl", *map(str, arguments)]
    return subprocess.run(command, env=environment(settings), capture_output=True, text=True, timeout=300, **options)


@pytest.fixture
def cli(settings):
    return lambda *arguments, **options: run_cli(settings, *arguments, **options)


def pytest_itemcollected(item):
    if "database_url" in item.fixturenames:
        item.add_marker("database")


PUBLISHED = (
    "articles days pairs pair_edges events edges topics links chains chain_steps stories story_articles story_causes"
).split()


def snapshot(db):
    """Every published row, in an order that does not depend on how it got there."""
    return {table: sorted(db.column(f"SELECT each::text FROM {table} AS each")) for table in PUBLISHED}


def article(id, body, day="2011-03-11", **fields):
    return Article(id, body, published_at=datetime.fromisoformat(f"{day}T12:00+09:00"), **fields)


def sample_articles():
    return list(read_articles([str(SAMPLE)]))


def ingest_and_run(db, articles=(), **range_):
    ingest(db, articles)
    return run(db, plan(db, **range_))
