from dataclasses import replace

import pytest

from causal_etl.linking import read_span
from causal_etl.stories import headline_pairs
from causal_etl.stories.clusters import MOST_COMPARED, cluster_readings
from causal_etl.text import get_tokenizer
from tests.stories.articles import FERRY, LIBRARY, article, stories_of


def texts(factors):
    return [sorted(statement.span.text for statement in factor.statements) for factor in factors]


def test_causes_are_ranked_from_all_the_articles_and_other_pairs_are_left_out():
    [story] = stories_of(*FERRY)
    assert texts(story.causes) == [["強い風", "強風"], ["桟橋が壊れた"]]
    assert story.causes[0].weight > 1 > story.causes[1].weight


def test_the_subject_is_the_cause_that_a_pointer_leaves_unsaid():
    [story] = stories_of(FERRY[0])
    [effect] = story.effects
    assert "品薄" in effect.label


@pytest.mark.parametrize(
    ("sentence", "cause"),
    [
        ("原料の大豆が値上がりしたためだ。", "大豆"),
        ("原料の大豆が値上がりしたことが背景にある。", "大豆"),
        ("値上げの理由は、原料の大豆の高騰である。", "大豆"),
    ],
)
def test_a_cause_whose_effect_is_unsaid_goes_to_the_subject(sentence, cause):
    [story] = stories_of(
        article("a", "白鷺食品、豆腐を値上げ", "白鷺食品は5日、豆腐を4月から値上げすると発表した。" + sentence)
    )
    assert [cause in each.label for each in story.causes] == [True]


def test_a_pointer_to_the_subject_is_no_cause_of_it():
    [story] = stories_of(
        article("a", "国道でバスが横転、3人けが", "5日朝、国道でバスが横転した。この事故で、乗客3人がけがをした。")
    )
    assert story.causes == []
    assert ["けが" in effect.label for effect in story.effects] == [True]


@pytest.mark.parametrize(
    ("wordings", "clusters"),
    [
        (["客足が遠のいた", "原油の高騰", "来客数の減少"], [[0, 2], [1]]),
        (["原子力発電所の停止", "原発が止まった"], [[0, 1]]),
        (["原油価格の上昇", "原油価格の下落"], [[0], [1]]),
        (["1号機の故障", "3号機の故障"], [[0], [1]]),
        (["金利の上昇", "気温の上昇"], [[0], [1]]),
        (["米雇用の悪化", "米長期金利の上昇"], [[0], [1]]),
    ],
)
def test_clusters_know_synonyms_and_keep_rivals_apart(wordings, clusters):
    assert list(map(sorted, cluster_readings([(text, read_span(text)) for text in wordings]))) == clusters


def test_a_cluster_is_labelled_by_a_short_wording():
    wordings = ["港の沖合を進んでいた発達中の低気圧に向かって南から吹き込んだ記録的な強風", "強風"]
    assert cluster_readings([(text, read_span(text)) for text in wordings]) == [[1, 0]]


def test_no_wording_is_lost_past_the_limit():
    wordings = [(text, read_span(text)) for text in (f"{n}日の強風" for n in range(MOST_COMPARED + 3))]
    assert sorted(at for members in cluster_readings(wordings) for at in members) == list(range(len(wordings)))


def test_the_headline_method_gives_every_cause_to_the_subject():
    [story] = stories_of(*FERRY, method="headline")
    found = [text for members in texts(story.causes) for text in members]
    assert "燃料費が上がったため" in found
    assert "運賃を改定していた" not in found
    assert story.effects == []


def test_headline_pairs_have_their_own_articles_subject_as_the_effect():
    retitled = replace(FERRY[2], title=FERRY[2].title + "　桟橋の破損で")
    articles = [retitled, LIBRARY, replace(FERRY[2], id="untitled", title=""), FERRY[1]]
    documents = list(map(get_tokenizer().document, articles))
    [pair], library, untitled, others = found = headline_pairs(documents)
    assert (pair.article, pair.cause.text, pair.cue) == ("ferry-3", "桟橋が壊れたため", "ため")
    assert (pair.effect.field, pair.effect.text) == ("title", FERRY[2].title)
    assert retitled.body[pair.cause.start : pair.cause.end] == pair.cause.text
    assert library == untitled == []
    assert {each.effect.text for each in others} == {FERRY[1].title}
    assert headline_pairs(documents[::-1]) == found[::-1]


@pytest.mark.parametrize("method", ["learned", "headline"])
@pytest.mark.parametrize(
    ("title", "body"), [("雨で中止", ""), ("…", "。"), ("\x00", "雨のため\x00中止した。"), ("の", "の" * 2000)]
)
def test_odd_texts_are_stories_of_one(method, title, body):
    assert [list(story.reports) for story in stories_of(article("a", title, body), method=method)] == [["a"]]
