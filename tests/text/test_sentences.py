import pytest
from hypothesis import given
from hypothesis import strategies as st

from causal_etl.text import sentence_bounds
from causal_etl.text.sentences import LONGEST

TRICKY = st.text(st.sampled_from("雨が降った。．，、！？「」『』（）() \n\r\t　3３Aa.!😀\x00"), max_size=80)


def split(text):
    return [text[start:end] for start, end in sentence_bounds(text)]


@pytest.mark.parametrize(
    "sentences",
    [
        ["雨が降った。", "川があふれた。"],
        ["町長は「雨が強い。逃げて」と話した。", "住民は従った。"],
        ["「もう限界だ。」", "店主は店を閉めた。"],
        ["「もう限界だ。」と店主は言った。"],
        ["橋（昨年完成。全長２キロ）が落ちた。"],
        ["雨が降り，川があふれた．", "水位は３．５メートルだった．"],
        ["閉じない「かぎ括弧がある。", "それでも次の文は分かれる。"],
        ["本当か？と聞いた。", "まさか！", "驚いた。"],
        ["Yahoo!の株価は1.5倍になった。"],
    ],
)
def test_sentences_end_where_a_reader_stops(sentences):
    assert split("".join(sentences)) == sentences


def test_a_line_break_ends_a_sentence_unless_the_line_is_unfinished():
    assert split("見出し\r\n　大雪のため、\r\n列車が止まった。\n\n次") == [
        "見出し",
        "大雪のため、\r\n列車が止まった。",
        "次",
    ]


@pytest.mark.parametrize("text", ["あ" * 100_000, "雨のため、" * 20_000, "「" * 10_000 + "雨。" + "」" * 10_000])
def test_no_sentence_is_unbounded(text):
    pieces = split(text)
    assert "".join(pieces) == text
    assert max(map(len, pieces)) <= LONGEST


@given(TRICKY | st.text())
def test_sentences_are_in_order_and_lose_only_white_space(text):
    at = 0
    for start, end in sentence_bounds(text):
        assert at <= start < end
        assert not text[at:start].strip()
        at = end
    assert not text[at:].strip()
