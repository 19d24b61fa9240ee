import os
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg2
import pytest

from causal_etl.errors import CausalEtlError
from causal_etl.settings import Settings
from causal_etl.store import connect
from causal_etl.store.launcher import VERSION
from tests.conftest import SAMPLE, run_cli


@pytest.fixture
def embedded(tmp_path):
    parent = tmp_path / ("長い 名前 '$x\" " * 8)
    parent.mkdir(mode=0o700)
    settings = Settings(home=str(parent / "home"))
    yield settings
    run_cli(settings, "db", "stop")


def running(settings):
    return (Path(settings.home) / "postgres" / "postmaster.pid").exists()


def test_it_starts_privately_from_an_awkward_path_and_stops_with_its_last_user(embedded):
    def outside():
        parents = [(path.stat().st_mode, path.stat().st_uid) for path in Path(embedded.home).parents]
        return parents, Path("/etc/passwd").read_text()

    before = outside()
    with connect(embedded) as first:
        with connect(embedded) as second:
            second.execute("INSERT INTO aliases VALUES ('甲', '乙')")
        assert first.value("SHOW listen_addresses") == ""
        assert first.raw.server_version == VERSION
        sockets = Path(first.value("SHOW unix_socket_directories"))
        assert stat.S_IMODE(sockets.stat().st_mode) == 0o700
        assert sockets.parent.stat().st_uid == os.geteuid()
    assert not running(embedded)
    assert not sockets.parent.exists()
    assert outside() == before
    with connect(embedded) as again:
        assert again.value("SELECT count(*) FROM aliases") == 1


def test_two_first_starts_at_once(embedded):
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda _: run_cli(embedded, "ingest", SAMPLE), range(3)))
    assert [done.returncode for done in results] == [0, 0, 0]
    assert sum("60 added" in done.stderr for done in results) == 1
    assert not running(embedded)


def test_db_start_keeps_it_up_for_other_tools(embedded):
    url = run_cli(embedded, "db", "start").stdout.strip()
    run_cli(embedded, "status")
    connection = psycopg2.connect(url)
    cursor = connection.cursor()
    cursor.execute("SELECT count(*) FROM pairs")
    assert cursor.fetchone() == (0,)
    connection.close()
    assert run_cli(embedded, "db", "stop").returncode == 0
    assert not running(embedded)


def test_data_of_another_major_version_is_left_alone(embedded):
    data = Path(embedded.home) / "postgres"
    data.mkdir(parents=True)
    (data / "PG_VERSION").write_text("12\n")
    with pytest.raises(CausalEtlError, match="Postgres 12; this release runs 18"), connect(embedded):
        pass
    assert [path.name for path in data.iterdir()] == ["PG_VERSION"]
