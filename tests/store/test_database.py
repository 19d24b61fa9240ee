import socket

import pytest
from hypothesis import HealthCheck, example, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from msgspec.structs import replace

from causal_etl.errors import CausalEtlError
from causal_etl.records import Event
from causal_etl.store import DatabaseError, connect
from causal_etl.store.database import storable

TEXT = st.text(st.sampled_from('\\N.\t\n\r",{} \x00\ud800雨😀') | st.characters(), max_size=12)
ROWS = st.lists(
    st.tuples(st.none() | TEXT, st.lists(TEXT, max_size=3), st.dictionaries(TEXT, TEXT, max_size=2)), max_size=4
)


@hypothesis_settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(rows=ROWS)
@example(rows=[("\\.", ["NULL", ""], {"\\u0000": "\\"}), ("\\N", [], {})])
def test_copy_round_trip(db, rows):
    rows = [{"n": n, "text": text, "items": items, "meta": meta} for n, (text, items, meta) in enumerate(rows)]
    with db.rehearsal():
        db.execute("CREATE TABLE trip (n int, text text, items text[], meta jsonb)")
        db.copy("trip", rows)
        assert db.rows("SELECT * FROM trip ORDER BY n") == storable(rows)


def test_python_and_sql_give_an_event_the_same_id(db):
    assert db.value("SELECT event_id('来客数の減少')") == Event("来客数の減少").id


def test_a_failed_transaction_leaves_nothing(db):
    with pytest.raises(DatabaseError, match="division by zero"), db.transaction():
        db.execute("INSERT INTO aliases VALUES ('甲', '乙')")
        db.execute("SELECT 1 / 0")
    assert db.value("SELECT count(*) FROM aliases") == 0


def test_a_database_from_a_newer_version_is_refused(db, settings):
    db.execute("INSERT INTO schema_versions VALUES ('9999_future')")
    with pytest.raises(DatabaseError, match=r"newer causal-etl .*9999_future"), connect(settings):
        pass


def test_changed_reports_are_installed_again_and_keep_the_users_own_views(db, settings):
    db.execute("CREATE VIEW mine AS SELECT * FROM top_chains; DROP VIEW rising_causes")
    db.execute("UPDATE schema_versions SET name = 'reports old' WHERE name LIKE 'reports %'")
    with connect(settings) as again:
        assert again.rows("SELECT * FROM rising_causes, mine") == []


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@127.0.0.1:{port}/news",
        "postgresql+psycopg2://me:hunter2@127.0.0.1:{port}/news",
        "postgresql://me:a@hunter2@127.0.0.1:{port}/news",
        "postgresql://me:hunter2/a@127.0.0.1:{port}/news",
        "postgresql://me:hunter2%zz@127.0.0.1:{port}/news",
        "mysql://me:hunter2@127.0.0.1:{port}/news",
    ],
)
def test_an_unreachable_database_gives_one_line_with_no_password(settings, url):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        unreachable = replace(settings, database_url=url.format(port=deaf.getsockname()[1]))
        with pytest.raises(CausalEtlError) as caught, connect(unreachable):
            pass
    assert "hunter2" not in str(caught.value)
    assert "\n" not in str(caught.value)
