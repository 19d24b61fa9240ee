from dataclasses import replace
from datetime import UTC, date, datetime

import pytest

from causal_etl.pipeline.ingest import ingest
from causal_etl.records import Article, Place, Refusal
from causal_etl.store.articles import forget
from tests.conftest import article

SNOW = article("a", "大雪のため列車が運休した。", source="架空新聞", url="https://example.com/a")


def bodies(db):
    return db.column("SELECT body FROM articles ORDER BY id")


def test_the_same_article_is_stored_once_and_a_changed_one_replaces_it(db):
    assert ingest(db, [SNOW, SNOW]) == {"added": 1, "unchanged": 1}
    assert ingest(db, [SNOW]) == {"unchanged": 1}
    assert ingest(db, [replace(SNOW, body="訂正")]) == {"replaced": 1}
    assert bodies(db) == ["訂正"]


@pytest.mark.parametrize("together", [True, False])
def test_a_partial_body_never_replaces_a_whole_one(db, together):
    teaser = replace(SNOW, body="大雪の…", partial=True)
    for batch in [[teaser, SNOW, teaser]] if together else [[teaser], [SNOW], [teaser]]:
        ingest(db, batch)
    assert bodies(db) == [SNOW.body]


@pytest.mark.parametrize(
    ("change", "holder"),
    [({"source": "見本日報", "url": None}, "架空新聞"), ({"url": "https://example.com/b"}, "https://example.com/a")],
)
def test_an_id_that_another_source_or_url_holds_is_refused(db, change, holder):
    counts = ingest(db, [SNOW, replace(SNOW, body="別の記事", place=Place("b.jsonl", 7), **change)])
    assert counts == {"added": 1, "refused": 1}
    assert bodies(db) == [SNOW.body]
    [row] = db.rows("SELECT * FROM refused")
    assert (row["file"], row["row"]) == ("b.jsonl", 7)
    assert holder in row["reason"]


def test_an_overlong_id_is_refused_and_the_rest_kept(db):
    assert ingest(db, [article("あ" * 1000, "本文"), SNOW]) == {"added": 1, "refused": 1}


def test_a_mended_file_leaves_the_list_of_refusals(db):
    broken = [Refusal(Place(name, 1), "broken") for name in ("a.jsonl", "b.jsonl")]
    ingest(db, broken)
    ingest(db, broken)
    ingest(db, [replace(SNOW, place=Place("a.jsonl", 1))])
    assert db.column("SELECT file FROM refused") == ["b.jsonl"]


def test_a_forgotten_sources_ids_are_free_for_another(db):
    ingest(db, [SNOW])
    assert forget(db, [], [SNOW.source]) == 1
    assert ingest(db, [SNOW, replace(SNOW, source="見本日報", url=None)]) == {"forgotten": 1, "added": 1}


def test_a_day_is_tokyos(db):
    late = Article("late", "本文", published_at=datetime(2011, 3, 11, 15, 0, tzinfo=UTC))
    ingest(db, [late])
    assert db.value("SELECT day FROM articles") == late.day == date(2011, 3, 12)


def test_what_postgres_cannot_hold_is_swapped_one_for_one(db):
    ingest(db, [article("a\x00", "雨\x00と\ud800雪", meta={"k\x00": ["v\x00", float("nan")]})])
    assert db.rows("SELECT id, body, meta FROM articles") == [
        {"id": "a�", "body": "雨�と�雪", "meta": {"k�": ["v�", None]}}
    ]
