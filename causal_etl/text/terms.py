"""The words that carry a text's content, in one spelling."""

from collections.abc import Iterable
from functools import lru_cache

from causal_etl.text.tokens import Word

# Nouns and verbs that hold a sentence together and say nothing of its subject.
_EMPTY = frozenset(
    "こと 事 もの 物 ため 為 とき 時 ところ 所 よう 様 ほう 方 ほか 他 うち 中 等 まま わけ はず せい "
    "する ある いる なる できる いう 言う おる よる くる 来る いく 行く おこなう 行う ない 無い".split()
)
_MEASURES = ("助数詞可能", "副詞可能")


def content_terms(words: Iterable[Word]) -> list[str]:
    """Nouns, verbs and adjectives in their dictionary form: the word sets that Jaccard′ compares."""
    return [word.base for word in words if word.pos in ("名詞", "動詞", "形容詞", "形状詞") and _tells(word)]


def noun_terms(words: Iterable[Word]) -> list[str]:
    """Nouns other than numbers, counters and times, with their suffix (自動車): what topics and stories are made of."""
    nouns: list[str] = []
    after_noun = False
    for word in words:
        if after_noun and _completes(word):
            nouns[-1] += word.base
        if after_noun := _is_noun(word):
            nouns.append(word.base)
    return nouns


@lru_cache(1 << 17)
def _is_noun(word: Word) -> bool:
    return word.pos == "名詞" and word.pos2 != "数詞" and word.pos3 not in _MEASURES and _tells(word)


def _completes(word: Word) -> bool:
    return word.pos == "接尾辞" and word.pos3 == "一般" and len(word.base) == 1 and word.base not in "大中等ら"


def _tells(word: Word) -> bool:
    return word.base not in _EMPTY and word.pos2 != "助動詞語幹" and word.base[:1].isalnum()
