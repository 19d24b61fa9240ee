from dataclasses import replace

import pytest
from msgspec.structs import replace as with_fields

from benchmarks.stories import as_items
from causal_etl.stories import find_stories, grouping
from causal_etl.stories.merging import merge
from tests.stories.articles import FERRY, LIBRARY, article, groups_of, stories_of

FERRIES = ["ferry-1", "ferry-2", "ferry-3"]


def test_outlets_that_report_one_event_make_one_story_and_a_lone_article_another():
    assert groups_of(*FERRY, LIBRARY) == [FERRIES, ["library"]]


def test_articles_with_no_source_are_grouped_too():
    assert groups_of(*(replace(each, source="") for each in FERRY)) == [FERRIES]


@pytest.mark.parametrize(
    ("title", "body", "one", "other"),
    [
        ("台風{}号が沖縄に接近", "大型の台風{}号は5日、沖縄本島に接近した。気象台は高波に警戒を呼びかけた。", 7, 8),
        ("携帯{}の更新を開始", "携帯電話{}の更新ソフトの配布が始まった。画面が固まる不具合を直す。", "AB-01", "AB-02"),
        ("{}で住宅が全焼", "{}の住宅で5日、火災があり、木造2階建てが全焼した。けが人はいない。", "盛岡", "高知"),
    ],
)
def test_events_told_from_one_template_stay_apart(title, body, one, other):
    twins = [article(str(each), title.format(each), body.format(each)) for each in (one, other)]
    assert len(groups_of(*twins)) == 2


def test_each_days_market_report_is_a_story_of_its_own():
    text = "{}日の東京株式市場で日経平均株価は{}した。{}"
    monday = article("monday", "東証、日経平均が続落", text.format(5, "続落", "輸出株が売られた。"), "朝刊")
    tuesday = article("tuesday", "東証、日経平均が反発", text.format(6, "反発", "銀行株が買われた。"), "朝刊", day=6)
    assert groups_of(monday, tuesday) == [["monday"], ["tuesday"]]


def test_a_shared_paywall_notice_joins_nothing():
    notice = "この記事は有料会員限定です。登録すると続きをお読みいただけます。"
    assert len(groups_of(article("a", "新空港の着工を延期", notice), article("b", "横綱が引退を表明", notice))) == 2


def test_untitled_comments_stay_alone_and_have_no_subject():
    comments = [article("a", "", "大雪のため来客数が減少している。"), article("b", "", "大雪のため来客数が減少した。")]
    assert [(story.subject, len(story.reports), story.causes) for story in stories_of(*comments)] == [(None, 1, [])] * 2


@pytest.mark.parametrize("method", ["learned", "headline"])
def test_a_long_untitled_article_joins_its_story_and_never_leads_it(method):
    body = FERRY[0].body + "港では係員が案内に追われ、待合室は夕方まで混み合った。" * 10
    [story] = stories_of(article("untitled", "", body, hour=8), FERRY[0], method=method)
    assert story.subject == FERRY[0].title
    assert {each.article_id for each in story.causes[0].statements} == {"untitled", "ferry-1"}


@pytest.mark.parametrize("method", ["learned", "headline"])
def test_copies_of_a_wire_story_count_once(method):
    original = FERRY[0]
    copies = [
        article("same", original.title, original.body, "北の新聞", hour=10),
        article("retitled", "青波フェリー、強風で全便欠航", original.body, "南の新聞", hour=11),
        article("signed", original.title, original.body.replace("5", "５") + "（共同取材班）", "西の新聞", hour=12),
    ]
    [alone], [copied] = stories_of(original, method=method), stories_of(original, *copies, method=method)
    assert copied.reports == dict.fromkeys(["ferry-1", "same", "retitled", "signed"], "ferry-1")
    assert [len(cause.scores) for cause in copied.causes] == [1]
    assert copied.causes[0].weight == pytest.approx(alone.causes[0].weight, abs=0.1)


def test_a_days_stories_include_one_of_its_articles():
    late = replace(FERRY[1], published_at=FERRY[1].published_at.replace(day=6))
    items = as_items([FERRY[0], LIBRARY, late], extract=False)
    assert [list(story.reports) for story in find_stories(items, late.day, "learned")] == [["ferry-1", "ferry-2"]]


def test_comparisons_grow_in_step_with_the_articles(monkeypatch):
    [item] = as_items([FERRY[0]], extract=False)
    items = [replace(item, id=str(n), profile=with_fields(item.profile, title=str(n))) for n in range(1000)]
    compared = []
    likeness = grouping.likeness
    monkeypatch.setattr(grouping, "likeness", lambda *couple: compared.append(1) or likeness(*couple))
    [found] = grouping.group(items)
    assert (len(found.items), set(found.reports.values())) == (1000, {"0"})
    assert len(compared) < 15 * 1000


def test_a_chain_of_near_neighbours_is_no_group():
    neighbours = [(n, n + 1) for n in range(5)]
    assert merge(6, neighbours, lambda i, j: float(j - i == 1), least=0.5, mean=0.6) == [[0, 1], [2, 3], [4, 5]]
