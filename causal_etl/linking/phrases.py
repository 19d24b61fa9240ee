"""Group a span's words into phrases: a compound or predicate, with the particle that follows it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from causal_etl.linking.compounds import tidy
from causal_etl.linking.lexicon import HEADS, WORDS
from causal_etl.text import Word

OBLIQUE = "~"
"""Stands for any particle made of a verb: により, に対して, をめぐる."""

_ROLES = {
    "副詞": "adverb",
    "動詞": "verb",
    "形容詞": "adjective",
    "助動詞": "auxiliary",
    "助詞": "particle",
    "接続詞": "particle",
}
_NOMINAL = ("名詞", "代名詞", "接頭辞", "接尾辞", "形状詞", "記号")
_VOICES = ("れる", "られる", "せる", "させる")
_NEGATIONS = ("ない", "無い", "ず", "難い", "辛い")
_DOING = ("為る", "出来る")
_JOINTS = frozenset(["", *"て で ては ても つつ たり は も ば を".split()])
_BEFORE_NAI = str.maketrans("うくぐすつぬぶむる", "わかがさたなばまら")
_UNIT = re.compile("[0-9一二三四五六七八九]号|第[0-9一二三四五六七八九]")


@dataclass(slots=True)
class Phrase:
    kind: Literal["noun", "verb", "adjective", "verbal noun", "copula"]
    text: str
    """A compound in its canonical spelling, or a dictionary form. Empty for a time, an amount or a degree."""
    stem: str = ""
    """A verb or adjective as it stands before ない."""
    written: str = ""
    voice: str = ""
    """The dictionary form of a passive or causative."""
    particle: str = ""
    form: str = ""
    """The inflection of a predicate's last word."""
    comma: bool = False
    negated: bool = False
    potential: bool = False
    named: bool = False
    active: bool = False
    """The noun can take する."""
    adjectival: bool = False
    pointed: bool = False
    """It follows この or the like."""

    @property
    def numbered(self) -> bool:
        return bool(_UNIT.search(self.text))

    @property
    def listed(self) -> bool:
        return self.kind == "noun" and (self.particle in WORDS["listing"] or (self.comma and not self.particle))

    @property
    def attributive(self) -> bool:
        """It is a predicate that modifies the noun after it."""
        return (
            self.kind != "noun" and self.form[:2] in ("連体", "終止") and self.particle in ("", "の", "との", OBLIQUE)
        )

    @property
    def verbal(self) -> bool:
        return self.kind in ("verb", "verbal noun")


def read_phrases(words: Sequence[Word]) -> list[Phrase]:
    phrases: list[Phrase] = []
    last = Phrase("noun", "")
    growing = pointed = False
    roles = list(map(_role, words))
    for place, (word, role) in enumerate(zip(words, roles, strict=True)):
        if role == "pointer":
            role = "noun" if growing and word.pos == "名詞" else role
            pointed = role == "pointer"
        elif role == "verb" and growing and word.surface != word.base and word.surface in HEADS:
            role = "noun"  # MeCab takes the 控え of 旅行控え for a verb
        if role in ("pointer", "quote"):
            continue
        if growing and (
            role == "noun" or (role == "inner" and (word.surface != "・" or "ァ" <= last.text[-1] <= "ー"))
        ):
            last.text += word.surface
            role = "noun"
        elif role == "noun" and word.pos == "接尾辞" and last.written and not (last.particle or last.comma):
            last.kind, last.text, last.written = "noun", last.written + word.surface, ""
        elif role == "verb" and _relates(last, word) and "noun" in roles[place:]:
            last.particle, last.form = OBLIQUE, word.form
        elif role in ("noun", "verb", "adjective", "adverb") and not _absorbs(last, word, growing):
            phrases.append(last := _start(word, role, pointed))
            pointed = False
        else:
            _attach(last, word, role)
        if growing := role == "noun" and word.surface not in WORDS["formal"]:
            last.named |= word.pos2 == "固有名詞"
            last.active = word.pos3.startswith("サ変")
            last.adjectival = word.pos == "形状詞"
    for before, phrase in pairwise(phrases):
        # News ends a clause on a bare verbal noun: 電車が脱線、3人がけが.
        if phrase.active and phrase.comma and not phrase.particle and before.particle in ("が", "を"):
            phrase.kind, phrase.form = "verbal noun", phrase.form or "連用"
    for phrase in phrases:
        phrase.text = tidy(phrase.text)
    return phrases


@lru_cache(maxsize=1 << 16)
def _role(word: Word) -> str:
    if word.surface in WORDS["pointing"]:
        return "pointer"
    if word.surface in WORDS["silent"]:
        return "silent" if word.pos == "助詞" else "quote"
    if word.surface in WORDS["listing"] - {"・"} or word.surface in ("とも", "共", "ともに", "共に"):
        return "particle"
    if word.surface in ".-~〜・/&":
        return "inner"
    if word.pos2 == "助動詞語幹" or (word.pos == "接尾辞" and word.inflection):
        return "auxiliary"
    if word.surface in "、,。;":
        return "comma"
    if word.surface == "%" or (word.pos in _NOMINAL and word.surface[0].isalnum()):
        return "noun"
    return _ROLES.get(word.pos, "other")


def _start(word: Word, role: str, pointed: bool) -> Phrase:
    base = word.base
    if role == "noun":
        return Phrase("noun", word.surface, pointed=pointed)
    if role == "adverb":
        return Phrase("noun", "")
    if role == "adjective":
        return Phrase("adjective", base, base[:-1] + "く", word.surface, form=word.form, negated=word.lemma == "無い")
    if word.inflection.startswith("五段"):
        stem = base[:-1] + base[-1].translate(_BEFORE_NAI)
    else:
        stem = base[:-2] + {"する": "し", "ずる": "じ", "くる": "こ"}.get(base[-2:], base[-2:-1])
    return Phrase("verb", base, stem, word.surface, form=word.form, negated=word.lemma == "無くなる")


def _absorbs(last: Phrase, word: Word, growing: bool) -> bool:
    """Whether a verb or adjective only continues the phrase before it."""
    if last.comma or not word.inflection:
        return False
    if last.particle == OBLIQUE:
        return word.lemma in WORDS["auxiliary"] and last.form.startswith("連用")
    if last.kind != "noun":
        if word.lemma == "言う":
            return last.particle == "と"
        return (word.lemma == "無い" or word.lemma in WORDS["auxiliary"]) and last.particle in _JOINTS
    if growing or not (last.text or last.particle):
        return word.lemma in _DOING
    return last.particle in ("で", "では", "でも") and word.lemma in ("有る", "無い")


def _relates(last: Phrase, word: Word) -> bool:
    """Whether a verb can serve the noun before it as a particle."""
    follows = last.kind == "noun" and not last.comma and last.particle in ("に", "を", "と", "も")
    return follows and word.lemma in WORDS["relating"]


def _attach(last: Phrase, word: Word, role: str) -> None:
    """Fold a function word into the phrase before it."""
    if role == "comma":
        last.comma = True
    elif role in ("other", "silent"):
        return
    elif last.particle == OBLIQUE:
        last.form = word.form or last.form
    elif role in ("particle", "inner") or (last.kind == "noun" and word.surface in ("に", "で")):
        if word.surface[0] == "共" or word.surface.startswith("とも") or (word.surface, last.particle) == ("に", "も"):
            last.particle = "も" if last.kind == "noun" else "と"
        elif not last.comma or word.surface in WORDS["listing"]:
            last.particle += word.surface
    elif word.lemma == "言う":
        last.particle, last.form = OBLIQUE, word.form
    else:
        if last.kind == "noun":
            last.kind = "verbal noun" if word.lemma in _DOING else "copula"
        elif word.lemma in _VOICES and (last.kind == "verbal noun" or (last.written and last.kind == "verb")):
            last.voice = (last.written or "さ") + word.base
            last.stem = last.voice[:-1]
        last.negated ^= word.lemma in _NEGATIONS
        last.potential |= word.lemma == "出来る"
        last.form, last.particle, last.written = word.form or last.form, "", ""
