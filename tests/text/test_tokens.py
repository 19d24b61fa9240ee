from unicodedata import normalize

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from causal_etl.errors import SettingsError
from causal_etl.text import Tokenizer, content_terms, get_tokenizer, noun_terms


@given(
    st.text(
        st.sampled_from('大雪のため列車が止まった。 　\t\n\x00\ud800😀ｶﾞ㈱…a,"\\%')
        | st.characters(exclude_characters="\u3099\u309a")
    )
)
@example("  ｶﾞｽが\x00 漏れた😀。㈱は　休業")
def test_offsets_point_into_the_original_text(text):
    for sentence in get_tokenizer().sentences(text):
        for index, word in enumerate(sentence.words):
            assert text[sentence.offset(index) : sentence.ends[index]] == word.surface
        span = sentence.span(0, len(sentence.words))
        assert text[span.start : span.end] == span.text


def test_decomposed_kana_reads_as_composed():
    text = "ガスが漏れたので、パン屋は休んだ。"
    [composed], [sentence] = (get_tokenizer().sentences(normalize(form, text)) for form in ("NFC", "NFD"))
    assert sentence.words == composed.words
    spans = [sentence.span(index, index + 1).text for index in range(len(sentence.words))]
    assert spans == [normalize("NFD", word.surface) for word in composed.words]


def test_a_nul_does_not_end_the_analysis():
    assert [word.surface for word in get_tokenizer().words("雨\x00雪")] == ["雨", "雪"]


def test_content_terms_are_dictionary_forms_whatever_the_width():
    assert content_terms(get_tokenizer().words("東京でｶﾞｽが漏れたことがある")) == ["東京", "ガス", "漏れる"]


def test_nouns_keep_their_suffix_and_drop_numbers_and_times():
    assert noun_terms(get_tokenizer().words("今後、自動車の工場を3日止める")) == ["自動車", "工場"]


def test_a_missing_dictionary_names_the_remedy(tmp_path):
    with pytest.raises(SettingsError, match="unidic download"):
        Tokenizer(str(tmp_path))
