import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from causal_etl.linking import Reading, aliases, read_span
from causal_etl.linking.lexicon import HEADS, IDIOMS, SYNONYMS, canonical
from causal_etl.text import fold

LABELS = {
    "来客数の減少": [
        "来客数が減っている",
        "今月は客足が大きく落ち込んだ",
        "客数が前年比２割減となっている",
        "客が少ない",
    ],
    "売上の減少": ["売上が低下傾向にある", "売り上げの落ち込み", "売上減", "減収となった", "売上が減るかもしれない"],
    "売上の伸び悩み": ["売上が伸びない", "売上の増加は見込めない"],
    "景気の悪化": ["景気がやや悪くなっている", "不景気", "景気の低迷"],
    "東日本大震災": ["東日本大震災の影響", "３月11日の東日本大震災", "東日本大震災が発生した"],
    "自粛": ["自粛ムード", "消費者の自粛ムードが高まっている"],
    "キャンセル": ["キャンセルが相次いでいる", "予約のキャンセルが増えた", "ｷｬﾝｾﾙ", "宴会は軒並みキャンセルとなった"],
    "電力不足": ["電力が不足している", "電力が足りない", "電力の不足"],
    "原発事故": ["原子力発電所の事故", "原発事故"],
    "電源の喪失": ["電源が失われた", "電源を喪失した", "電源喪失"],
    "タイの洪水": ["タイで洪水が起きた", "タイの洪水の影響"],
    "営業時間の短縮": ["営業時間を短縮せざるを得ない", "営業時間の短縮を余儀なくされた"],
    "旅行控え": ["旅行を控える客が多い"],
    "1号機の水素爆発": ["１号機で水素爆発が起きた"],
    "3号機の水素爆発": ["3号機の水素爆発"],
    "延焼のおそれ": ["延焼する恐れがある"],
    "ホウ酸も加える": [],
    "体調の悪化": ["体調を崩す高齢者が増えた"],
    "円高": ["急激な円高が進んだ"],
    "円安": ["円安傾向"],
    "部品が届かない": ["部品が届かなくなった", "部品が届いていない"],
    "原子炉を冷却できない": ["原子炉を冷却できなくなった"],
    "天井が落ちる": ["体育館で天井が落ちた"],
    "株価の下落": ["株価が急落した", "株安"],
}


def labels(text):
    return [event.label for event in read_span(text).events]


@pytest.mark.parametrize(("label", "text"), [(label, text) for label in LABELS for text in (label, *LABELS[label])])
def test_one_event_has_one_label(label, text):
    assert labels(text) == [label]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("震災と計画停電の影響", ["震災", "計画停電"]),
        ("売上や来客数の減少", ["売上の減少", "来客数の減少"]),
        ("円高や受注の減少", ["円高", "受注の減少"]),
        ("道路が冠水し、バスが運休した", ["道路の冠水", "バスの運休"]),
        ("電車が脱線、乗客が負傷した", ["電車の脱線", "乗客の負傷"]),
        ("列車が脱線　乗客が負傷", ["列車の脱線", "乗客の負傷"]),
        ("地震による停電", ["停電"]),
        ("客は増えたが、単価は下がった", ["単価の低下"]),
    ],
)
def test_lists_are_split_and_background_is_dropped(text, expected):
    assert labels(text) == expected


@pytest.mark.parametrize(
    ("text", "specific", "reversed_"),
    [
        ("停電", True, False),
        ("停電が解消した", True, True),
        ("停電は起きなかった", True, True),
        ("売上が減った", True, False),
        ("影響が出た", False, False),
        ("この事故", False, False),
        ("この地震", False, False),
        ("やや悪くなる", False, False),
    ],
)
def test_vague_and_reversed_events_are_marked(text, specific, reversed_):
    (event,) = read_span(text).events
    assert (event.specific, event.reversed) == (specific, reversed_)


def test_a_falling_quantity_is_marked():
    assert [read_span(text).events[0].falls for text in ("売上が減った", "不景気", "売上が増えた")] == [
        True,
        True,
        False,
    ]


@settings(deadline=None, max_examples=300)
@given(
    st.text()
    | st.lists(
        st.sampled_from(
            "売上 の が を や 、 減少 ない こと 影響 する この 1 号機 ( ) 「 ・ に と ほか 難しい 客 多い".split()
        )
    ).map("".join)
)
def test_any_text_has_a_storable_reading(text):
    reading = read_span(text)
    assert all(event.label and "\0" not in event.label for event in reading.events)
    assert 1 <= len(reading.events) <= 4
    assert msgspec.json.decode(msgspec.json.encode(reading), type=Reading) == reading


@pytest.mark.parametrize("piece", ["円高の影響や", "売上と", "こと", "の影響", "1", "あ"])
def test_a_huge_span_is_read_by_its_end(piece):
    assert max(map(len, labels(piece * 50_000))) < 100


def test_aliases_are_folded_and_no_label_uses_a_variant():
    assert aliases()["原子力発電所"] == "原発"
    assert all(variant == fold(variant) for variant in aliases())
    forms = {*aliases().values(), *SYNONYMS.values(), *IDIOMS.values(), *(head.name for head in HEADS.values())}
    assert [form for form in forms if canonical(form) != form] == []
