from math import log
from random import Random

import pytest

from causal_etl.topics import fit_topics
from causal_etl.topics.model import npmi

THEMES = [
    "地震 津波 避難 震度 余震 被害 沿岸 警報 救助 倒壊".split(),
    "株価 為替 金利 投資 市場 債券 円高 決算 利益 銀行".split(),
    "試合 選手 監督 優勝 得点 球場 投手 大会 決勝 観客".split(),
]


@pytest.fixture(scope="module")
def documents():
    random = Random(1)
    return [random.sample(theme, 6) for theme in THEMES for _ in range(150)]


def test_each_topic_keeps_to_one_theme_and_every_theme_is_found(documents):
    model = fit_topics(documents)
    themes = [
        {n for n, theme in enumerate(THEMES) for word in topic.words[:4] if word in theme} for topic in model.topics
    ]
    assert all(len(found) == 1 for found in themes)
    assert set.union(*themes) == {0, 1, 2}
    assert sum(topic.share for topic in model.topics) == pytest.approx(1, abs=0.01)
    quake, unknown = model.assign([["津波", "避難"], ["宇宙"]])
    assert themes[quake[0]] == {0}
    assert unknown is None


def test_order_and_copies_change_nothing(documents):
    assert fit_topics(documents).topics == fit_topics(documents[::-1] + documents[:50]).topics


def test_documents_that_share_no_word_have_no_topics():
    assert fit_topics([["雨"], ["雪"], []]) is None


def test_two_documents_are_enough():
    assert fit_topics([["雨", "風"], ["雨", "雪"]]).topics[0].words == ("雨",)


def test_npmi():
    assert npmi([{0, 1}, {1, 2, 3}], 8) == pytest.approx(log((1 / 8) / (2 / 8 * 3 / 8)) / log(8))
