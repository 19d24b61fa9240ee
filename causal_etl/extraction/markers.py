"""The chain paper's method: a sentence is split at a marker into the cause before and the effect after."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from causal_etl.extraction.pairs import CUES_A_SENTENCE, make_pair
from causal_etl.extraction.pieces import Piece
from causal_etl.records import Kind, Pair
from causal_etl.text import Document, Sentence, Word

CONFIDENCE = 0.5
"""A marker carries no score of its own."""

_PREDICATE = ("動詞", "形容詞", "助動詞")
_NOUN = ("名詞", "代名詞", "接尾辞")


@dataclass(frozen=True, slots=True)
class Marker:
    """`text` must cover whole words, of which the first has the part of speech `pos`."""

    text: str
    kind: Kind
    pos: str
    after: tuple[str, ...] = ()
    """The parts of speech that may stand just before it; any, if empty."""
    not_before: tuple[str, ...] = ()
    """Lemmas that give it another sense when they come next."""


# Where two start at one word, the first that fits wins.
MARKERS = (
    # Table 1
    Marker("ので", "reason", "助詞", _PREDICATE, ("は", "有る", "も", "御座る")),
    Marker("せいで", "reason", "名詞"),
    Marker("ならば", "condition", "助動詞"),
    Marker("ために", "purpose", "名詞"),
    Marker("のに", "purpose", "助詞", _PREDICATE, ("対する", "伴う", "続く", "比べる", "加える")),
    Marker("べく", "purpose", "助動詞"),
    Marker("けれども", "concession", "助詞", _PREDICATE),
    Marker("けれど", "concession", "助詞", _PREDICATE),
    # The ten further expressions. れば is the ending of a word followed by ば.
    Marker(
        "結果", "reason", "名詞", ("助詞", "助動詞", "連体詞"), ("を", "が", "は", "の", "に", "と", "だ", "も", "で")
    ),
    Marker("場合には", "condition", "名詞"),
    Marker("場合は", "condition", "名詞"),
    Marker("場合", "condition", "名詞", not_before=("が", "も", "の", "を")),
    Marker("理由で", "reason", "名詞", not_before=("は", "有る")),
    Marker("目的で", "purpose", "名詞", not_before=("は", "有る")),
    Marker("ば", "condition", "助詞", _PREDICATE, ("成る",)),
    Marker("影響で", "reason", "名詞", not_before=("は", "有る")),
    Marker("により", "reason", "助詞", not_before=("ます",)),
    Marker("より", "reason", "助詞", _NOUN, ("も",)),
    Marker("に伴う", "reason", "助詞"),
    Marker("に伴い", "reason", "助詞"),
    Marker("たら", "condition", "助動詞"),
    Marker("を受けて", "reason", "助詞", not_before=("居る",)),
    Marker("を受け", "reason", "助詞", not_before=("た", "て", "ます", "ない", "られる")),
    # Table 5
    Marker("ため", "reason", "名詞", not_before=("の", "だ", "です", "と")),
    Marker("影響", "reason", "名詞", ("助詞", "助動詞"), ("を", "が", "は", "の", "に", "と", "だ", "も", "為る")),
)


class MarkerExtractor:
    def extract(self, documents: Sequence[Document]) -> list[list[Pair]]:
        return [
            [pair for sentence in (*document.title, *document.body) for pair in _split(document, sentence)]
            for document in documents
        ]


def _markers(words: Sequence[Word]) -> Iterator[tuple[Marker, int, int]]:
    """Each marker with its first word and the word after its last."""
    stop = 0
    for first, word in enumerate(words):
        for marker in _starting_with(word) if first >= stop else ():
            if end := _match(marker, words, first):
                stop = end
                yield marker, first, stop
                break


@lru_cache(maxsize=100_000)
def _starting_with(word: Word) -> list[Marker]:
    return [marker for marker in MARKERS if marker.pos == word.pos and marker.text.startswith(word.surface)]


def _match(marker: Marker, words: Sequence[Word], first: int) -> int | None:
    text, stop = "", first
    while len(text) < len(marker.text) and stop < len(words):
        text += words[stop].surface
        stop += 1
    if text != marker.text or not first or stop == len(words) or words[stop].lemma in marker.not_before:
        return None
    before = words[first - 1]
    if marker.after and before.pos not in marker.after:
        return None
    if marker.text == "ば" and (before.lemma == "因る" or not before.surface.endswith("れ")):
        return None
    return stop


def _split(document: Document, sentence: Sentence) -> Iterator[Pair]:
    for marker, first, stop in islice(_markers(sentence.words), CUES_A_SENTENCE):
        first -= sentence.words[first - 1].surface == "の" and marker.pos == "名詞"  # 大雪|のため
        cause = Piece(sentence, 0, first).trimmed()
        effect = Piece(sentence, stop, len(sentence.words)).trimmed()
        if cause and effect:
            cue = Piece(sentence, first, stop)
            yield make_pair(document.article.id, "markers", marker.kind, CONFIDENCE, cause, cue, effect)
