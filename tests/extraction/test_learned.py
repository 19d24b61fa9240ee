"""The shipped model on plain sentences, none of which it was trained on."""

import re
from pathlib import Path

import pytest

from causal_etl import extract_pairs
from causal_etl.extraction import get_extractor
from causal_etl.records import Article
from causal_etl.text import Document, get_tokenizer

DEBIAN_UNIDIC = Path("/var/lib/mecab/dic/unidic")

# [cause] and {effect}.
PLAIN = [
    ("reason", "[大雪]のため{列車が運休した}。"),
    ("reason", "工場は[大雪]で{止まった}。"),
    ("reason", "県は５日、[川の水位が上がった]ため、{避難指示を出した}と発表した。"),
    ("reason", "[円安や原料高]により{利益が減った}。"),
    ("reason", "[台風]の影響で{止まっていた}フェリーが再開した。"),
    ("reason", "[地震]による{停電}は翌朝まで続いた。"),
    ("reason", "[小麦の価格が上がった]ことを受け、{製粉会社は値上げを決めた}。"),
    ("reason", "[部品が届かない]ので、{組み立てを中断した}。"),
    ("reason", "[先行きへの不安]から{買い控えが広がった}。"),
    ("reason", "[燃料費の高騰]が響き、{営業利益は２割減った}。"),
    ("reason", "[暖冬]が{スキー場の経営難}を招いた。"),
    ("reason", "{脱線}の原因は[レールの破断]だった。"),
    ("reason", "{漁獲量が減った}のは、[海水温が上がった]ためだ。"),
    ("reason", "[橋が流された]。このため、{集落が孤立した}。"),
    ("reason", "{レタスの価格が急騰している}。[産地で長雨が続いた]ためだ。"),
    ("reason", "{地方で廃校が相次いでいる}。[少子化]が背景にある。"),
    ("purpose", "[渋滞を減らす]ため、{市は信号を改修する}。"),
    ("condition", "[堤防が切れれ]ば{市街地が浸水する}。"),
    ("concession", "[注意報が出ていた]にもかかわらず、{登山を続けた}。"),
    ("concession", "[値下げした]けれど、{客は増えなかった}。"),
    ("concession", "[薬を飲んだ]のに、{熱が下がらない}。"),
]


def unmarked(sentence):
    return re.sub(r"[][{}]", "", sentence)


def marked(kind, sentence):
    return kind, re.search(r"\[(.*)]", sentence)[1], re.search("{(.*)}", sentence)[1]


def brief(pairs):
    return [(pair.kind, pair.cause.text, pair.effect.text) for pair in pairs]


@pytest.mark.parametrize(("kind", "sentence"), PLAIN)
def test_a_plain_sentence_gives_its_pair(kind, sentence):
    assert brief(extract_pairs(unmarked(sentence))) == [marked(kind, sentence)]


@pytest.mark.skipif(not DEBIAN_UNIDIC.exists(), reason="needs Debian's unidic-mecab")
def test_full_unidic_gives_the_same_pairs():
    tokenizer = get_tokenizer(str(DEBIAN_UNIDIC))
    found = get_extractor().extract([tokenizer.document(Article("a", unmarked(sentence))) for _, sentence in PLAIN])
    assert list(map(brief, found)) == [[marked(*row)] for row in PLAIN]


@pytest.mark.parametrize(
    "sentence",
    [
        "消防によると、火は１時間後に消えた。",
        "この橋は県により建設された。",
        "当選者には電話で連絡する。",
        "大会は大阪で３日から開かれる。",
        "税率は品目によって異なる。",
        "患者は治療を受け、その後も通院した。",
        "患者は手術を受け、先月退院した。",
        "県警は火事の原因を調べている。",
        "知事は会見を開き、予算案を説明した。",
    ],
)
def test_a_cue_word_in_another_sense_gives_none(sentence):
    assert extract_pairs(sentence) == []


def test_pairs_follow_on_within_a_sentence():
    first, second = extract_pairs("地震により津波が発生し、その影響で電源が失われた。")
    assert (first.cause.text, first.effect.text) == ("地震", "津波が発生し")
    assert second.cause.text.endswith("津波が発生し")
    assert second.effect.text == "電源が失われた"


def test_a_bare_conjunctive_counts_where_it_is_plainly_causal():
    (pair,) = extract_pairs("乗用車がトラックと衝突し、２人がけがをした。")
    assert pair.cause.text.startswith("乗用車がトラックと衝突")
    assert pair.effect.text == "２人がけがをした"


def test_an_effect_that_only_the_title_states_is_a_span_of_the_title():
    (pair,) = extract_pairs("産地で霜の被害が広がったためだ。", title="茶の価格が高騰")
    assert (pair.cause.text, pair.effect.text) == ("産地で霜の被害が広がった", "茶の価格が高騰")
    assert (pair.effect.field, pair.omitted) == ("title", True)


def test_a_title_may_hold_its_own_cause():
    document = get_tokenizer().document(Article("a", "大雨のため試合は延期された。", "円が反発　米緩和観測で"))
    ((pair,),) = get_extractor().extract([Document(document.article, document.title, [])])
    assert (pair.cause.field, pair.cause.text, pair.effect.text) == ("title", "米緩和観測", "円が反発")
    assert pair in get_extractor().extract([document])[0]
