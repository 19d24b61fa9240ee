import pytest

from causal_etl.extraction import get_extractor
from causal_etl.records import Article
from causal_etl.text import get_tokenizer


def split(body):
    (pairs,) = get_extractor("markers").extract([get_tokenizer().document(Article("a", body))])
    return [(pair.kind, pair.cause.text, pair.cue, pair.effect.text) for pair in pairs]


@pytest.mark.parametrize(
    ("kind", "sentence"),
    [
        ("reason", "霧が出た|ので|、|船は港に戻った"),
        ("reason", "霧が出た|せいで||船が遅れた"),
        ("condition", "霧が出る|ならば|、|船は出さない"),
        ("purpose", "港を守る|ために||堤防を築いた"),
        ("purpose", "港を直す|のに||二年かかった"),
        ("purpose", "港を守る|べく||堤防を築いた"),
        ("concession", "霧が出た|けれど|、|船は出た"),
        ("reason", "点検した|結果|、|亀裂が見つかった"),
        ("condition", "霧が出た|場合|、|船は欠航する"),
        ("reason", "安全上|の理由で||欠航した"),
        ("purpose", "港を守る|目的で||堤防を築いた"),
        ("condition", "霧が晴れれ|ば||船は出る"),
        ("reason", "霧|の影響で||船が遅れた"),
        ("reason", "霧|により||船が遅れた"),
        ("reason", "不注意|より||事故が起きた"),
        ("reason", "工事|に伴う||欠航が続く"),
        ("condition", "霧が晴れ|たら||船を出す"),
        ("reason", "事故|を受け|、|港を閉じた"),
        ("reason", "霧が出た|ため|、|船は欠航した"),
        ("reason", "霧|の影響|、|船が遅れた"),
    ],
)
def test_every_marker_of_the_paper_splits_its_sentence(kind, sentence):
    cause, cue, _, effect = sentence.split("|")
    assert split(sentence.replace("|", "") + "。") == [(kind, cause, cue, effect)]


@pytest.mark.parametrize(
    "sentence",
    [
        "港湾局によれば、船は無事だ。",
        "これは木で作ったもので、軽い。",
        "船長はため息をついた。",
        "港に便りが届いた。",
        "船でたらこを運んだ。",
        "点検の結果を公表した。",
        "ので",
    ],
)
def test_a_marker_is_not_found_inside_another_word_or_sense(sentence):
    assert split(sentence) == []
