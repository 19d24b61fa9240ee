from hypothesis import given
from hypothesis import strategies as st

from causal_etl.report.quotes import origin, pieces, quote_pair

PAIR = {
    "sentence": "工場は大雪で止まった。",
    "sentence_start": 10,
    "kind": "reason",
    "modality": "fact",
    **{"subject_text": "工場", "subject_start": 10, "cue": "で", "cue_start": 15},
    **{"cause_text": "大雪", "cause_start": 13, "cause_field": "body"},
    **{"effect_text": "止まった", "effect_start": 16, "effect_field": "body"},
}


def test_the_subject_is_marked_too():
    marked = [piece for piece in quote_pair(PAIR)["pieces"] if piece[0]]
    assert marked == [("subject", "工場"), ("cause", "大雪"), ("cue", "で"), ("effect", "止まった")]


def test_an_effect_in_the_title_follows_the_sentence():
    pair = PAIR | {"effect_field": "title", "subject_text": None, "cue_start": None}
    assert quote_pair(pair)["pieces"][1:] == [
        ("cause", "大雪"),
        ("", "で止まった。"),
        ("", " … "),
        ("effect", "止まった"),
    ]


@given(st.text(min_size=1, max_size=60), st.data())
def test_the_pieces_spell_the_sentence(sentence, data):
    start = data.draw(st.integers(0, len(sentence) - 1))
    span = sentence[start : data.draw(st.integers(start + 1, len(sentence)))]
    cut = pieces(sentence, {"cause": (start, span)})
    assert "".join(text for _, text in cut) == sentence
    assert [text for role, text in cut if role] == [span]


def test_an_endless_sentence_is_clipped_round_its_marks():
    cut = pieces("あ" * 50_000 + "大雪" + "い" * 50_000, {"cause": (50_000, "大雪")})
    assert cut[1] == ("cause", "大雪")
    assert sum(len(text) for _, text in cut) < 1000


def test_only_a_web_address_becomes_a_link():
    urls = ["HTTPS://news.example/a", "javascript:alert(1)", " javascript:alert(1)", "data:text/html,a", "//a", None]
    assert [origin({"url": url}).get("url") for url in urls] == [urls[0]] + [None] * 5
