"""The rules round a pair, given its spans: [cause], <cue> and {effect}."""

import re

import pytest

from causal_etl.extraction.pairs import make_pair
from causal_etl.extraction.pieces import Piece
from causal_etl.text import get_tokenizer

MARKS = r"[][<>{}]"


def pair(marked, kind="reason"):
    (sentence,) = get_tokenizer().sentences(re.sub(MARKS, "", marked))

    def word(mark):
        return [0, *sentence.ends].index(len(re.sub(MARKS, "", marked[: marked.index(mark)])))

    return make_pair("a", "learned", kind, 1, *(Piece(sentence, *map(word, ends)) for ends in ("[]", "<>", "{}")))


@pytest.mark.parametrize(
    ("modality", "sentence"),
    [
        ("fact", "[霧]<で>{船が遅れた}。"),
        ("fact", "[霧]<で>{船が出なかった}。"),
        ("fact", "[霧]<で>{船が遅れた}ほか、道も混んだ。"),
        ("fact", "[霧]<で>{船が遅れた}と発表した。"),
        ("fact", "[霧]<で>{船が遅れ}、明日も欠航する可能性がある。"),
        ("fact", "[霧が続くおそれがある]<ため>、{欠航を決めた}。"),
        ("fact", "[霧]<の影響で>{客は予想を下回った}。"),
        ("fact", "[霧]<の影響から>{船が遅れた}。"),
        ("fact", "[霧]<が響き>、{船が出ない}。"),
        ("fact", "[霧]<で>{欠航せざるを得なかった}。"),
        ("fact", "[霧]が{欠航}<につながったことは間違いない>。"),
        ("hedged", "[霧]<で>{船が遅れた}とみられる。"),
        ("hedged", "[霧]<で>{船が遅れる}おそれがある。"),
        ("hedged", "[霧]<で>{船が遅れるおそれがある}。"),
        ("hedged", "[霧]<で>{船は遅れる}見通しだ。"),
        ("hedged", "[霧]<のせいか>、{船が遅れた}。"),
        ("hedged", "{遅れ}は[霧]<が原因>とみて調べている。"),
        ("hedged", "{遅れ}は[霧]<が原因>ではないかと話した。"),
        ("hedged", "[霧]<で>{船が遅れた}可能性は否定できない。"),
        ("hedged", "[霧]は{事故}<につながり>かねない。"),
        ("hypothetical", "[霧]<で>{船が遅れた}場合、運賃を返す。"),
        ("denied", "{遅れ}は[霧]<が原因>ではない。"),
        ("denied", "{遅れ}は[霧]<が原因ではない>という。"),
        ("denied", "{遅れ}は[霧]<による>ものではなかった。"),
        ("denied", "{遅れ}<の原因は>[霧]ではない。"),
        ("denied", "[霧]は{事故}<にはつながら>なかった。"),
        ("denied", "[霧]<で>{船が遅れた}わけではない。"),
        ("denied", "{遅れ}は[霧]<が原因>とは考えにくい。"),
    ],
)
def test_modality(modality, sentence):
    assert pair(sentence).modality == modality


def test_a_condition_is_hypothetical():
    assert pair("[霧が出れ]<ば>{船は遅れる}だろう。", "condition").modality == "hypothetical"


@pytest.mark.parametrize(
    ("effect", "negated", "direction"),
    [
        ("船が遅れた", False, None),
        ("船が出なかった", True, None),
        ("船が動かなくなった", True, None),
        ("客がいない", True, None),
        ("船を出せません", True, None),
        ("船が出ない状態が続いている", True, None),
        ("動かない船を撤去した", False, None),
        ("欠航せざるを得ない", False, None),
        ("欠航しなければならない", False, None),
        ("客が減るかもしれない", False, "down"),
        ("客が少ない", False, "down"),
        ("客が減っている", False, "down"),
        ("運賃の上昇", False, "up"),
        ("円高が進んだ", False, "up"),
        ("利益は前年比２割減となった", False, "down"),
        ("増加していた客が減った", False, "down"),
        ("客が増えない", True, None),
        ("客の減少が止まった", False, None),
    ],
)
def test_negation_and_direction(effect, negated, direction):
    span = pair(f"[霧]<で>{{{effect}}}。").effect
    assert (span.negated, span.direction) == (negated, direction)


@pytest.mark.parametrize(
    ("subject", "sentence"),
    [
        ("工場", "工場は[大雪]<で>{止まった}。"),
        ("県内の工場", "県内の工場が[大雪]<で>{止まった}。"),
        ("県", "県は５日、[川の水位が上がった]<ため>、{避難指示を出した}。"),
        ("運転手", "運転手（５３）は[事故]<で>{けがをした}。"),
        ("工場", "工場は今年は[大雪]<で>{止まった}。"),
        (None, "今年は[大雪]<で>{止まった}。"),
        (None, "県は[大雪]<で>{工場が止まった}と発表した。"),
        (None, "県は[大雪]<で>{止まった}工場を調べた。"),
        (None, "県は[大雪]<による>{被害}をまとめた。"),
        (None, "工場は止まったが、[除雪]<で>{復旧した}。"),
    ],
)
def test_the_subject_before_the_cause(subject, sentence):
    found = pair(sentence).subject
    assert (found and found.text) == subject
