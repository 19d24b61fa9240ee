from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from causal_etl.ingest.dates import parse_time
from causal_etl.ingest.limits import Unreadable
from causal_etl.records import TOKYO

DAYS = """
2011-03-11|2011/3/11|2011.3.11|20110311|20110311.0|2011年3月11日|２０１１年３月１１日（金）|平成23年3月11日|
H23.3.11|h23/03/11|㍻23年3月11日|平成二十三年三月十一日|二〇一一年三月十一日|2011年3月11日金曜日|
2011(平成23)年3月11日|11 Mar 2011|March 11th, 2011|11-Mar-2011|11.03.2011|40613
"""
MOMENTS = """
2011-03-11T14:46|2011-03-11 14:46:00.000|2011-03-11T05:46:00Z|2011-03-11T14:46:00+0900|2011-03-11 14:46:00+09|
2011/3/11 14:46 JST|2011/3/11 2:46 PM|2011年3月11日 14時46分|2011年3月11日午後2時46分|2011/3/11(金) 14:46配信|
201103111446|20110311T144600+0900|20110311144600|Fri, 11 Mar 2011 14:46:00 JST|Fri, 11 Mar 2011 05:46:00 GMT|
Fri, 11 Mar 11 00:46 EST|Fri Mar 11 05:46:00 +0000 2011|Fri Mar 11 2011 14:46:00 GMT+0900 (日本標準時)|1299822360|
1299822360000|40613.6152777778
"""


def forms(text):
    return text.replace("\n", "").split("|")


@pytest.mark.parametrize("text", forms(DAYS))
def test_a_day_starts_at_midnight_in_tokyo(text):
    assert parse_time(text) == datetime(2011, 3, 11, tzinfo=TOKYO)


@pytest.mark.parametrize("text", forms(MOMENTS))
def test_a_moment(text):
    assert parse_time(text) == datetime(2011, 3, 11, 14, 46, tzinfo=TOKYO)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("令和元年5月1日", "2019-05-01 00:00"),
        ("R6.1.1 午後0時10分", "2024-01-01 12:10"),
        ("3/13/2011 12:05 AM", "2011-03-13 00:05"),
        ("13/3/2011 24:00", "2011-03-14 00:00"),
    ],
)
def test_edges(text, expected):
    assert f"{parse_time(text):%Y-%m-%d %H:%M}" == expected


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        ("03/04/05|3/11/2011|23年3月11日|11-Mar-11", "could be several dates"),
        (
            "3月11日|2011年3月|2011|201103|今日|2011-03-11 14:46 CST|2011-03-11～2011-03-13|2011-03-1114",
            "is not a date",
        ),
        (
            "2011-02-30|2011-13-01|2011-03-11 25:00|2011-03-11 24:30|2011-03-11T10:00+99:00|平成0年3月11日",
            "no such date",
        ),
        ("0001-01-01|9999-12-31", "not between"),
    ],
)
def test_nothing_is_guessed(texts, cause):
    for text in forms(texts):
        with pytest.raises(Unreadable, match=cause):
            parse_time(text)


@given(
    st.datetimes(datetime(1900, 1, 1), datetime(2100, 1, 1), timezones=st.just(TOKYO)),  # noqa: DTZ001
    st.sampled_from(["%Y-%m-%dT%H:%M:%S%z", "%Y年%m月%d日 %H時%M分%S秒", "%a, %d %b %Y %I:%M:%S %p", "%Y%m%d%H%M%S"]),
)
def test_what_is_written_is_read_back(moment, form):
    assert parse_time(moment.strftime(form)) == moment.replace(microsecond=0)


@given(st.text("0123456789０１十元年月日時分-/.:+ TZhr", max_size=25))
def test_any_text_is_a_moment_or_a_refusal(text):
    try:
        assert parse_time(text).astimezone(TOKYO).year >= 1867
    except Unreadable as error:
        assert text in str(error)
