import pytest

from causal_etl.linking import read_span, same_event, same_events

SAME = [
    ("客足が遠のいている", "来客数の減少"),
    ("原子力発電所が停止した", "原発の停止"),
    ("列車が運休した", "大雪による列車の運休"),
    ("ガソリンが足りなくなった", "ガソリン不足"),
    ("1号機で水素爆発が起きた", "1号機の水素爆発"),
    ("部品の供給が止まった", "部品供給の停止"),
]
NOT_SAME = [
    ("単価が上がった", "単価の下落"),
    ("円高が進んだ", "円安"),
    ("法案が可決された", "法案の否決"),
    ("停電が解消した", "停電"),
    ("列車は脱線しなかった", "列車の脱線"),
    ("1号機で水素爆発が起きた", "3号機で水素爆発が起きた"),
    ("工場が操業を止めた", "工場で火災が起きた"),
    ("売上が減った", "死亡事故が減った"),
    ("影響が出た", "影響が出た"),
    ("", ""),
]


@pytest.mark.parametrize(("effect", "cause"), SAME)
def test_one_event_in_other_words_is_joined(effect, cause):
    assert 0.5 <= same_event(effect, cause) <= 1


@pytest.mark.parametrize(("effect", "cause"), NOT_SAME)
def test_opposite_other_and_vague_events_are_not(effect, cause):
    assert 0 <= same_event(effect, cause) < 0.5


def test_a_score_does_not_depend_on_its_batch():
    couples = SAME + NOT_SAME
    batch = same_events([(read_span(effect), read_span(cause)) for effect, cause in couples] * 200)
    assert batch == [same_event(*couple) for couple in couples] * 200
