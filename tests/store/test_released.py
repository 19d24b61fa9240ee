"""What a release stored must open whole in every later one.

Each dump is `causal-etl db backup` of the sample with one correction of each sort, made when its schema was released.
Never make one again: add another.
"""

from pathlib import Path

import pytest

from causal_etl.pipeline.run import day_states
from causal_etl.settings import Settings
from causal_etl.store import backups, connect
from tests.conftest import ingest_and_run, sample_articles

DUMPS = sorted((Path(__file__).parent / "released").glob("*.dump"))
IRREPLACEABLE = ["articles", "aliases", "wrong_pairs", "wrong_links", "forgotten", "crawl_feeds", "crawl_pages"]


def test_there_is_a_dump():
    assert DUMPS


@pytest.mark.parametrize("dump", DUMPS, ids=lambda dump: dump.stem)
def test_a_released_database_opens_answers_and_runs(dump, tmp_path):
    settings = Settings(home=str(tmp_path), workers=1)
    backups.restore(settings, dump)
    with connect(settings) as db:
        assert [db.value(f"SELECT count(*) FROM {table}") for table in IRREPLACEABLE] == [60, 1, 1, 1, 2, 1, 1]
        assert db.column("SELECT body FROM articles ORDER BY id") == [article.body for article in sample_articles()]
        assert [(state.published, state.stale) for state in day_states(db)] == [(True, False)] * 3
        assert db.rows("SELECT * FROM causes_of('つなみ')")
        assert db.rows("SELECT * FROM top_chains JOIN chain_evidence ON chain_id = id")
        assert db.rows("SELECT * FROM story_factors")
        assert ingest_and_run(db, rebuild=True)["days"] == 3
