"""What holds for every input."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from causal_etl.extraction import get_extractor
from causal_etl.extraction.pairs import CUES_A_SENTENCE
from causal_etl.ingest import read_articles
from causal_etl.records import Article
from causal_etl.text import get_tokenizer
from tests.conftest import SAMPLE

METHODS = ("learned", "markers")
PARTS = [
    *"大雪 のため ため ので により 列車が運休した このため 、 。 「 」 （ ） ためだ".split(),
    *"けれど のに れば が原因だ ｶﾞｽ 😀 ㈱ … 工場は で".split(),
    *("\x00", "\n", "\r\n", " ", "　", "\ud800", "か\u3099", "円安を受け", "株価が上がった", "for the rain"),
]
texts = st.lists(st.sampled_from(PARTS) | st.text(max_size=3), max_size=30).map("".join)


def extract(method, *articles):
    return get_extractor(method).extract(list(map(get_tokenizer().document, articles)))


def check(article, pairs):
    for pair in pairs:
        assert 0 <= pair.confidence <= 1
        for span in filter(None, (pair.cause, pair.effect, pair.subject)):
            assert span.text == getattr(article, span.field)[span.start : span.end] != ""
        cause, effect = pair.cause, pair.effect
        assert cause.field != effect.field or cause.end <= effect.start or effect.end <= cause.start
        if pair.cue_start is not None:
            assert getattr(article, cause.field).startswith(pair.cue, pair.cue_start)


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=200)
@given(body=texts, title=texts)
def test_a_span_is_the_slice_at_its_offsets(method, body, title):
    article = Article("a", body, title)
    check(article, *extract(method, article))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "body", ["", " \n", "It rained, so we stayed in.", "😀" * 50, "\x00", "ｱｲｳｴｵ", "あ" * 100_000], ids=len
)
def test_text_with_no_cause_gives_no_pair(method, body):
    assert extract(method, Article("a", body)) == [[]]


@pytest.mark.parametrize("method", METHODS)
def test_one_cue_over_and_over_gives_a_bounded_number_of_pairs(method):
    article = Article("a", "雨が降ったため、" * 1500)
    (pairs,) = extract(method, article)
    check(article, pairs)
    assert len(pairs) <= CUES_A_SENTENCE * len(get_tokenizer().sentences(article.body))


def test_a_nul_does_not_hide_what_follows():
    ((pair,),) = extract("learned", Article("a", "\x00大雪のため列車が運休した。"))
    assert (pair.cause.start, pair.cause.text) == (1, "大雪")


def test_an_articles_pairs_do_not_depend_on_its_batch():
    articles = list(read_articles([str(SAMPLE)]))
    together = extract("learned", *articles)
    assert Counter(pair.kind for pairs in together for pair in pairs)["reason"] > 50
    assert together == [extract("learned", article)[0] for article in articles]
    assert together == extract("learned", *reversed(articles))[::-1]
