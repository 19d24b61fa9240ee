"""A day's rows depend only on its window, the settings and the models."""

from dataclasses import replace
from datetime import date, timedelta
from itertools import permutations

import pytest
from msgspec.structs import replace as with_settings

from causal_etl.pipeline import stages
from causal_etl.pipeline.extract import extract
from causal_etl.pipeline.ingest import ingest
from causal_etl.pipeline.load import load
from causal_etl.pipeline.run import forget, plan
from causal_etl.pipeline.window import open_window
from causal_etl.store import answers, connect
from tests.conftest import article, ingest_and_run, sample_articles, snapshot

DAYS = [date(2011, 3, day) for day in (11, 12, 13)]
ARTICLES = sample_articles()


@pytest.fixture(scope="module")
def reference(new_settings):
    """The rows of one undisturbed run over these articles."""

    def rows(articles):
        with connect(new_settings()) as db:
            ingest_and_run(db, articles)
            return snapshot(db)

    return rows


@pytest.fixture(scope="module")
def expected(reference):
    rows = reference(ARTICLES)
    assert all(rows.values())
    return rows


def planned(db, **options):
    return [state.day for state in plan(db, **options)]


@pytest.mark.parametrize("order", list(permutations(DAYS)))
def test_days_in_any_order_give_the_same_rows(db, expected, order):
    ingest(db, ARTICLES[::-1])
    for day in order:
        assert ingest_and_run(db, from_day=day, to_day=day)["days"] == 1
    assert snapshot(db) == expected


def test_daily_runs_give_the_same_rows_and_analyse_each_text_once(db, expected):
    analysed = sum(ingest_and_run(db, [a for a in ARTICLES if a.day == day])["texts"] for day in DAYS)
    assert analysed == len(ARTICLES)
    assert snapshot(db) == expected
    assert [answers.broken_invariants(db, day) for day in DAYS] == [[], [], []]


def test_a_second_run_does_nothing(db, expected):
    ingest_and_run(db, ARTICLES)
    assert ingest_and_run(db, ARTICLES) == {}
    assert snapshot(db) == expected


def test_a_late_article_makes_its_windows_stale(db, expected):
    late = next(a for a in ARTICLES if a.day == DAYS[1])
    ingest_and_run(db, [a for a in ARTICLES if a is not late])
    ingest(db, [late])
    assert planned(db) == DAYS[1:]
    assert ingest_and_run(db)["texts"] == 1
    assert snapshot(db) == expected


@pytest.mark.parametrize(
    "mistake",
    [{"body": "隕石のため橋が落ちた。"}, {"published_at": ARTICLES[0].published_at - timedelta(2)}],
    ids=["corrected", "moved"],
)
def test_a_changed_article_leaves_no_trace(db, expected, mistake):
    ingest_and_run(db, [replace(ARTICLES[0], **mistake), *ARTICLES[1:]])
    ingest_and_run(db, ARTICLES[:1])
    assert snapshot(db) == expected
    assert db.value("SELECT count(*) FROM analyses") == len(ARTICLES)


def test_a_deletion_in_plain_sql_makes_days_stale(db, reference):
    ingest_and_run(db, ARTICLES)
    db.execute("DELETE FROM articles WHERE day = %s", [DAYS[1]])
    assert planned(db) == DAYS[1:]
    ingest_and_run(db)
    assert snapshot(db) == reference([a for a in ARTICLES if a.day != DAYS[1]])


@pytest.mark.parametrize("change", [{"method": "markers"}, {"window_days": 1}, {"chains_per_day": 2}])
def test_an_outdated_day_waits_until_it_is_named(db, settings, change):
    ingest_and_run(db, ARTICLES[:3] + ARTICLES[-3:])
    with connect(with_settings(settings, **change)) as changed:
        assert planned(changed) == []
        assert planned(changed, rebuild=True) == [DAYS[0], DAYS[2]]
        ingest_and_run(changed, from_day=DAYS[2])
        assert planned(changed, from_day=DAYS[0]) == [DAYS[0]]


def test_load_leaves_a_day_stale_if_its_window_changed_meanwhile(db):
    ingest(db, ARTICLES[:3])
    window = open_window(db, DAYS[0])
    ingest(db, ARTICLES[3:4])
    assert load(window) is None
    assert db.value("SELECT count(*) FROM pairs") == 0
    assert planned(db) == DAYS[:1]


def test_stages_hand_over_through_the_database_alone(db, expected):
    ingest(db, ARTICLES)
    assert sum(extract(db, DAYS, shard, 3) for shard in range(3)) == len(ARTICLES)
    for day in DAYS:
        for stage in (stages.topics, stages.link, load):
            stage(open_window(db, day))
    assert snapshot(db) == expected
    assert db.column("SELECT count(*) FROM stage_runs WHERE stage = 'topics' GROUP BY day") == [1, 1, 1]
    assert db.value("SELECT count(*) FROM staged") == 0


def test_a_thin_window_gets_links_but_no_topics(db):
    bodies = ["大雪のため高速道路が通行止めになった。", "高速道路が通行止めになったため、荷物の配達が遅れた。"]
    ingest_and_run(db, [article("a", bodies[0], "2011-03-12"), article("b", bodies[1], "2011-03-11")])
    assert db.table("SELECT day, basis, topic_id FROM links")[1] == [(DAYS[1], "words", None)]
    assert db.value("SELECT count(*) FROM topics") == 0


def tables_holding(db, text):
    tables = db.column("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")
    return {
        t for t in tables if db.value(f"SELECT true FROM {t} AS each WHERE strpos(each::text, %s) > 0 LIMIT 1", [text])
    }


@pytest.mark.parametrize("naming", [(["secret"], []), (["https://example.com/s"], []), ([], ["内緒新聞"])])
def test_forget_removes_the_text_from_every_table_for_good(db, expected, naming):
    body = "停電のため金魚鉢のポンプが止まった。金魚鉢のポンプが止まったため、金魚が弱った。"
    secret = article("secret", body, title="金魚が弱る", source="内緒新聞", url="https://example.com/s")
    ingest_and_run(db, [*ARTICLES, secret])
    stages.link(open_window(db, DAYS[2]))
    assert tables_holding(db, "金魚") >= {"articles", "analyses", "pairs", "events"}
    assert forget(db, *naming)["removed"] == 1
    assert tables_holding(db, "金魚") == set()
    assert ingest(db, [secret]) == {"forgotten": 1}
    assert snapshot(db) == expected
