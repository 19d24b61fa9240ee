import random
from dataclasses import replace

import pytest

from causal_etl.linking import find_links, jaccard_prime
from causal_etl.records import Span
from causal_etl.settings import Settings

DEFAULT, PAPER = Settings(), Settings(method="markers")


def steps(claims, settings=DEFAULT, topics=None):
    return [(link.from_pair, link.to_pair) for link in find_links(claims, topics or {}, settings)]


@pytest.mark.parametrize("settings", [DEFAULT, PAPER], ids=["learned", "markers"])
def test_a_link_has_the_later_day_the_measures_and_the_topic(claim, settings):
    first, second = claim("大雪", "列車が運休した", day=12), claim("列車の運休", "受験生が遅刻した", day=11)
    topics = {first.id: (None, (3, 0.9)), second.id: ((3, 0.8), None)}
    (link,) = find_links([first, second], topics, settings)
    assert (link.from_pair, link.to_pair, link.day, link.basis) == (first.id, second.id, first.day, "words")
    assert (link.jaccard, link.jaccard_prime, link.topic_id) == (1, pytest.approx(2**0.5), 3)


@pytest.mark.parametrize("settings", [DEFAULT, PAPER], ids=["learned", "markers"])
@pytest.mark.parametrize("mark", [{"kind": "concession"}, {"modality": "denied"}])
def test_concessions_and_denied_pairs_link_to_nothing(claim, settings, mark):
    assert not steps([claim("大雪", "列車が運休した", **mark), claim("列車の運休", "受験生が遅刻した")], settings)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (("円安", "輸出が増えた"), ("輸出の減少", "工場が閉鎖された")),
        (("大雪", "影響が出た"), ("影響が出た", "会議が延期された")),
        (("物価の上昇", "賃金が上がった"), ("賃金の上昇", "物価高")),
        (("自粛", "自粛が広がり、来客数が減った"), ("自粛ムード", "客足が落ち込んだ")),
        (("居眠り運転", "事故が起きた"), ("この事故", "国道が通行止めになった")),
        (("停電", "1号機のポンプが止まった"), ("3号機のポンプの停止", "水温が上がった")),
        (("余震", "震災の影響が続いている"), ("震災", "工場が閉鎖された")),
    ],
    ids=["opposite", "vague", "way back", "one fact twice", "pointer", "another unit", "impact"],
)
def test_shared_words_alone_make_no_link(claim, first, second):
    assert not steps([claim(*first), claim(*second)])


def test_a_pointer_links_back_within_its_article(claim):
    crash, closure = (
        claim("居眠り運転", "追突事故が起きた", "a", at=50),
        claim("この事故", "国道が通行止めになった", "a", at=90),
    )
    assert steps([crash, closure]) == [(crash.id, closure.id)]
    assert not steps([crash, claim("この事故", "国道が通行止めになった", "a", at=0)])


def test_a_pair_nested_in_a_cause_is_its_only_origin(claim):
    outer = claim("倒木による停電", "工場が休業した", "a")
    inner = claim("倒木", "停電", "a")
    inner = replace(inner, pair=replace(inner.pair, effect=Span("body", 5, 7, "停電")), sentence=outer.sentence)
    assert steps([outer, inner, claim("落雷", "停電が起きた")]) == [(inner.id, outer.id)]


def test_a_doubtful_pair_is_not_joined_to_another_article(claim):
    first, second = claim("大雪", "列車が運休した"), claim("列車の運休", "受験生が遅刻した")
    assert not steps([first, replace(second, pair=replace(second.pair, confidence=0.6))])


def test_a_local_event_links_only_within_its_story(claim):
    fire = claim("漏電", "火災が起きた", before="札幌では")
    here, there = (claim("火災", "列車が運休した", place, before=f"{place}では") for place in ("札幌", "長崎"))
    assert steps([fire, here]) == [(fire.id, here.id)]
    assert not steps([fire, there])


def test_the_paper_adds_topic_links_for_spans_that_share_a_topic_and_some_words(claim):
    first = claim("大雪", "山あいの道路が通れない")
    near, far = claim("道路の寸断", "救助が遅れた"), claim("燃料の不足", "暖房が止まった")
    assert 0.35 < jaccard_prime(set(first.effect.terms), set(near.cause.terms)) <= 0.7
    claims, topics = (
        [first, near, far],
        {first.id: (None, (1, 0.9)), near.id: ((1, 0.9), None), far.id: ((1, 0.9), None)},
    )
    assert [(link.to_pair, link.basis) for link in find_links(claims, topics, PAPER)] == [(near.id, "topic")]
    assert not steps(claims, PAPER, topics | {near.id: ((2, 0.9), None)})


@pytest.mark.parametrize("method", ["learned", "markers"])
def test_each_effect_keeps_its_best_few_in_any_order(claim, method):
    effects = "工場が休業した 水道が止まった 信号機が消えた 列車が運休した 手術が延期された".split()
    claims = [claim("落雷", "停電が起きた"), *(claim("停電", effect) for effect in effects)]
    settings = Settings(method=method, links_per_effect=2)
    links = find_links(claims, {}, settings)
    assert len(links) == 2
    assert find_links(random.Random(1).sample(claims, len(claims)), {}, settings) == links


@pytest.mark.parametrize("settings", [DEFAULT, PAPER], ids=["learned", "markers"])
def test_reprints_add_no_links(claim, settings):
    copies = [
        each
        for number in range(2000)
        for each in (
            claim("大雪", "列車が運休した", f"a{number}"),
            claim("列車の運休", "受験生が遅刻した", f"a{number}", at=30),
        )
    ]
    assert len(steps(copies, settings)) == 1
