"""What a compound noun holds: a subject and a head, a quantity, or an event of its own."""

import re
from functools import lru_cache

from causal_etl.linking.lexicon import HEADS, SCALES, WORDS, Scale, any_of, canonical, ending

LONGEST = 24
"""A longer compound keeps its end, where Japanese puts the main word."""

_REMEMBERED = 1 << 16
_AMOUNT = re.compile(
    r"(?:約|計|およそ|最大|平成|令和|昭和)?(?<![第A-Za-z0-9.度])(?:[0-9][0-9.,~〜万億兆千百]*|数[十百千万]+)"
    f"(?:(?:{any_of(WORDS['counters'])})(?:{any_of(WORDS['roughly'])})*|$)"
)
_WHEN = re.compile(r"(?:以降|以後|以来|直後|直前|当時|[^午前戦背最]後|発生前|的|[^臨一同]時|期間中|比|並み)$")
_FRONT = re.compile(f"^(?:{any_of(WORDS['fronts'])})+(?=.)")
_TAIL = re.compile(f"(?<=..)(?:{any_of(WORDS['tails'])})+$")


@lru_cache(maxsize=_REMEMBERED)
def tidy(compound: str) -> str:
    """A compound in its canonical spelling, without its times, amounts and empty endings."""
    if _WHEN.search(compound) and compound not in HEADS:
        return ""
    text = canonical(_AMOUNT.sub("", compound[-4 * LONGEST :]).strip(".-~〜・/&%"))
    text = canonical(_TAIL.sub("", canonical(_FRONT.sub("", text))))
    inner = canonical(text.removesuffix(ending(text, WORDS["wrappers"])))
    if len(inner) > 1 and (is_event(inner) or inner in HEADS):
        text = inner
    return "" if text in WORDS["anyone"] else text[-LONGEST:]


@lru_cache(maxsize=_REMEMBERED)
def split(compound: str) -> tuple[str, str]:
    """The subject and head of a compound such as 売上減少. Two empty strings for any other."""
    head = ending(compound, HEADS)
    subject = canonical(compound.removesuffix(head))
    if not head or not subject or compound in WORDS["standalone"]:
        return "", ""
    # 加減 and バックアップ only seem to end in a head, so a short or katakana one needs a quantity before it.
    sure = head == "不足" or (len(subject) > 1 and len(head) > 1 and head[0] > "ー")
    return (subject, head) if sure or scale(subject) else ("", "")


@lru_cache(maxsize=_REMEMBERED)
def scale(noun: str) -> Scale | None:
    """How the noun goes up and down, if it is a quantity."""
    return SCALES.get(ending(noun, SCALES))


@lru_cache(maxsize=_REMEMBERED)
def is_event(noun: str) -> bool:
    """Whether a noun names an event by itself, as 停電 and 売上減少 do and 売上 does not."""
    return noun in WORDS["standalone"] or (
        noun not in HEADS and bool(split(noun)[1] or ending(noun, WORDS["eventive"]))
    )
