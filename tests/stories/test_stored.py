"""Stories through the pipeline, in SQL and on the command line."""

import csv
import json
from dataclasses import replace
from datetime import date

import pytest

from causal_etl.pipeline.ingest import ingest
from causal_etl.pipeline.run import forget, plan, run
from causal_etl.store import connect
from causal_etl.store.answers import Filters
from causal_etl.store.stories import stories
from tests.stories.articles import FERRY, LIBRARY, article

LATE = replace(FERRY[2], published_at=FERRY[2].published_at.replace(day=6), meta={"desk": "tv"})
COPY = replace(FERRY[0], id="ferry-copy", source="地方紙")
ARTICLES = [*FERRY[:2], COPY, LATE, LIBRARY, article("comment", "", "客が減った。")]
TABLES = ["stories", "story_articles", "story_causes", "story_effects", "story_statements"]


def publish(db, *batches):
    for batch in batches:
        ingest(db, batch)
        run(db, plan(db))
    return db


@pytest.fixture(scope="module")
def settings(new_settings):
    with connect(settings := new_settings()) as db:
        publish(db, ARTICLES)
    return settings


def ferry(db, **filters):
    return stories(db, Filters(**filters), 1, "フェリー")[0]


def test_a_listing_drops_a_story_that_another_in_the_range_contains(db):
    sizes = [(story["article_count"], story["reports"]) for story in stories(db, Filters(), None)]
    assert sizes == [(4, 3), (1, 1), (1, 1)]
    assert db.value("SELECT count(*) FROM stories") == 4
    assert ferry(db, to_day=date(2024, 2, 5))["article_count"] == 3
    assert [story["subject"] for story in stories(db, Filters(), None)][1:] == [LIBRARY.title, None]


def test_the_views_agree_with_the_stored_weights(db):
    story = ferry(db)
    stored = "SELECT label, weight, support FROM story_{}s WHERE story_id = %s ORDER BY rank"
    viewed = "SELECT label, weight, support FROM story_factors WHERE story_id = %s AND role = %s"
    for role in ("cause", "effect"):
        assert db.rows(stored.format(role), [story["id"]]) == db.rows(viewed, [story["id"], role]) != []
    assert [cause["support"] for cause in story["causes"]] == [2, 1]
    assert db.value("SELECT causes FROM top_stories") == [cause["label"] for cause in story["causes"]]


def test_each_cause_leads_back_to_its_sentences(db):
    bodies = {each.id: each.body for each in ARTICLES}
    evidence = [each for cause in ferry(db)["causes"] for each in cause["evidence"]]
    assert {each["article_id"] for each in evidence} == {"ferry-1", "ferry-copy", "ferry-2", "ferry-3"}
    for each in evidence:
        assert bodies[each["article_id"]][each["start"] : each["end"]] == each["text"] in each["sentence"]
        assert db.value("SELECT cause_text FROM pairs WHERE id = %s", [each["pair_id"]]) == each["text"]


def test_a_pair_marked_wrong_takes_its_weight_and_label_away_at_once(db):
    with db.rehearsal():
        db.execute("INSERT INTO wrong_pairs SELECT id FROM pairs WHERE cause_text IN ('強風', '桟橋が壊れた')")
        assert [(cause["label"], cause["support"]) for cause in ferry(db)["causes"]] == [("強い風", 1)]


@pytest.mark.parametrize("filters", [{"sources": ["放送"]}, {"meta": {"desk": "tv"}}])
def test_filters_choose_both_stories_and_evidence(db, filters):
    [story] = stories(db, Filters(**filters), None)
    assert [cause["label"] for cause in story["causes"]] == ["桟橋が壊れた"]


def test_a_phrase_is_plain_text_in_a_subject_or_a_cause(db):
    assert [len(stories(db, Filters(), None, phrase)) for phrase in ("桟橋", "図書館", "%", "'")] == [1, 1, 0, 0]


def test_rows_do_not_depend_on_the_order_of_arrival(db, new_settings):
    with connect(new_settings()) as other:
        publish(other, *([each] for each in reversed(ARTICLES)))
        for query in (f"SELECT {table}::text FROM {table} ORDER BY 1" for table in TABLES):
            assert other.column(query) == db.column(query)


def test_a_forgotten_article_leaves_no_sentence_in_a_later_days_story(new_settings):
    with connect(new_settings()) as db:
        forget(publish(db, ARTICLES), ["ferry-2"], [])
        assert db.column("SELECT DISTINCT span_text FROM story_statements WHERE span_text LIKE '強%%'") == ["強風"]


def test_the_headline_method_stores_causes_with_no_pair(new_settings):
    with connect(new_settings(method="headline")) as db:
        causes = ferry(publish(db, ARTICLES))["causes"]
        assert "桟橋が壊れたため" in db.column("SELECT span_text FROM story_statements")
        assert {each["pair_id"] for cause in causes for each in cause["evidence"]} == {None}


def test_the_command(db, cli):
    table = cli("stories", "--evidence").stdout
    assert "(2024-02-05…2024-02-06, 4 articles, 1 copied)" in table
    assert "全便が欠航した。  [放送 ferry-3, pair 20240206-" in table
    assert json.loads(cli("stories", "--format", "json").stdout)[0]["causes"][1]["label"] == "桟橋が壊れた"
    rows = list(csv.DictReader(cli("stories", "--format", "csv", "図書館").stdout.lstrip("\ufeff").splitlines()))
    assert [(row["subject"], row["articles"]) for row in rows] == [(LIBRARY.title, "library")]
