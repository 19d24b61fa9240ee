"""What a span names, and the words that it is compared by."""

import re
import unicodedata
from functools import lru_cache

from msgspec import Struct

from causal_etl.linking.events import read_frames
from causal_etl.linking.labels import Frame, falls, name_unread
from causal_etl.linking.lexicon import HEADS, WORDS, canonical
from causal_etl.linking.phrases import read_phrases
from causal_etl.records import Event
from causal_etl.text import content_terms, get_tokenizer

LONGEST = 400
"""Characters read of a span. A longer one keeps its end, where Japanese puts the predicate."""
PHRASES = 40
CONCEPTS = 12

_UNTELLING = WORDS["light"] | WORDS["wrappers"] | WORDS["anyone"]
_GAP = re.compile("(?<=[ぁ-龥]) +(?=[ぁ-龥])")  # titles part their clauses with a space
_NUMBER = re.compile(r"[0-9][0-9.,万億千]*[^0-9ぁ-ん、,~〜\s]?")

# Asides, words whose ない negates nothing, the が of 生産ができない, and the commas of numbers.
_ASIDE = re.compile(
    r"\([^()]*\)|かも(?:しれ|知れ)(?:ない|ません|ず)|の?で(?:は)?ない(?:だろう|でしょう)?か(?!ら|っ)|に(?:違い|ちがい)ない|しかない|余儀なく|やむを[得え]ず|やむなく|(?<=[一-龥])[がはも](?=でき|出来)|かねない|(?<=[0-9]),(?=[0-9]{3})"
)


class Reading(Struct, frozen=True, array_like=True, gc=False):
    """Stored with each text's analysis, so that no window reads a span again."""

    frames: tuple[Frame, ...]
    terms: tuple[str, ...]
    """The distinct content words, which Jaccard′ compares."""
    concepts: tuple[str, ...]
    """The words that `same_event` compares: canonical, with no light verb, time or amount, the main ones first."""
    names: tuple[str, ...]
    """Proper nouns, and numbers with their counter."""
    pointed: bool
    """It leans on an earlier sentence: この事故."""

    @property
    def events(self) -> tuple[Event, ...]:
        return tuple(Event(frame.label, frame.specific, frame.reversed, falls(frame.label)) for frame in self.frames)


@lru_cache(maxsize=1 << 16)
def read_span(text: str) -> Reading:
    """A pure function of the text: it always uses the lite dictionary, so labels never change with a setting."""
    tokenizer = get_tokenizer()
    text = unicodedata.normalize("NFKC", text[-LONGEST:]).strip()
    words = tokenizer.words(text)
    plain = _GAP.sub("、", _ASIDE.sub("", text))
    phrases = read_phrases(words if plain == text else tokenizer.words(plain))[-PHRASES:]
    frames = read_frames(phrases)
    if not frames or not frames[0].label:
        frames = [name_unread(text)]
    compounds = [phrase.text for phrase in phrases] + [part for each in frames for part in (each.subject, each.head)]
    concepts = dict.fromkeys(concept for compound in compounds[::-1] for concept in _concepts(compound)[::-1])
    names = [word.base for word in words if word.pos2 == "固有名詞"] + _NUMBER.findall(text)
    return Reading(
        frames=tuple(frames),
        terms=tuple(dict.fromkeys(content_terms(words))),
        concepts=tuple(concepts)[:CONCEPTS],
        names=tuple(dict.fromkeys(names)),
        pointed=any(phrase.pointed and bool(phrase.text) for phrase in phrases[-3:]),
    )


@lru_cache(maxsize=1 << 16)
def _concepts(compound: str) -> tuple[str, ...]:
    if compound in HEADS:
        return (HEADS[compound].name,)
    terms = map(canonical, content_terms(get_tokenizer().words(compound)))
    return tuple(HEADS[term].name if term in HEADS else term for term in terms if term not in _UNTELLING)
