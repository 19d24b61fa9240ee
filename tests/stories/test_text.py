import pytest

from causal_etl.records import Article
from causal_etl.stories.descriptions import description_bounds
from causal_etl.stories.model import shipped
from causal_etl.stories.titles import read_subject, title_parts
from causal_etl.text import get_tokenizer


def titled(title):
    return get_tokenizer().document(Article("", "", title))


@pytest.mark.parametrize("separator", "－―‐＝：・、…／（）「」［］【】 　")
def test_titles_split_at_each_of_the_papers_separators(separator):
    assert [part.text for part, _ in title_parts(titled(f"綿花{separator}急落"))] == ["綿花", "急落"]


@pytest.mark.parametrize(
    ("title", "subject", "causes"),
    [
        ("綿花が急落、豊作観測で", "綿花が急落", ["豊作観測で"]),
        ("寒波を受け、灯油の配達を増便", "灯油の配達を増便", ["寒波を受け"]),
        ("砂糖は続伸　干ばつを嫌気　２年ぶり高値", "砂糖は続伸 ２年ぶり高値", ["干ばつを嫌気"]),
        ("【速報】水族館が休館（断水のため）", "【速報】水族館が休館", ["断水のため"]),
        ("町長が「退任」、病気のため", "町長が「退任」", ["病気のため"]),
        ("大雪で列車が運休", "大雪で列車が運休", []),
        ("F-35を1,200億円で、来年導入", "来年導入", ["F-35を1,200億円で"]),
        ("猛暑の影響", "猛暑の影響", []),
    ],
)
def test_the_subject_is_the_title_without_its_causes(title, subject, causes):
    found = read_subject(titled(title), shipped().title_clues)
    assert (found.text, [part.text for part in found.causes]) == (subject, causes)
    assert title[found.span.start : found.span.end] == found.span.text


@pytest.mark.parametrize("title", ["", "　", "【】…"])
def test_a_title_with_no_words_has_no_subject(title):
    assert read_subject(titled(title), shipped().title_clues) is None


@pytest.mark.parametrize(
    ("text", "descriptions"),
    [
        ("山の雪が解け、川の水が増えた。", ["山の雪が解け", "川の水が増えた"]),
        ("雨が降った、川の水が増えた。", ["川の水が増えた"]),
        ("山の雪が解けたため川の水が増えた。", ["山の雪が解けたため", "山の雪が解けたため川の水が増えた"]),
        ("雨のため川の水が増えた。", ["雨のため川の水が増えた"]),
        ("山の雪が解けたためだ。", ["山の雪が解けたためだ"]),
        ("山の雪が解けたためである。", ["山の雪が解けたため", "山の雪が解けたためである"]),
    ],
)
def test_descriptions_are_clauses_and_their_beginnings_up_to_a_clue(text, descriptions):
    [sentence] = get_tokenizer().sentences(text)
    assert [sentence.span(*bounds).text for bounds in description_bounds(sentence.words, {"ため"})] == descriptions


@pytest.mark.parametrize("title", ["スペインで、列車が脱線", "雪像が完成、駅前の会場で"])
def test_the_default_keeps_a_place_that_the_paper_drops(title):
    assert read_subject(titled(title), shipped().title_clues).text != title
    assert read_subject(titled(title), shipped().title_clues, keep_settings=True).text == title
