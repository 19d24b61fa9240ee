"""One label for a head and its subject, however they were written."""

from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from causal_etl.linking.compounds import LONGEST, is_event, scale, split
from causal_etl.linking.lexicon import HEADS, IDIOMS, WORDS, Head, canonical, ending
from causal_etl.linking.phrases import Phrase

_NAMES = frozenset(head.name for head in HEADS.values())


class Frame(Struct, frozen=True, array_like=True, gc=False):
    """An event in parts. `sign` is -1 when the subject falls, worsens, ends or is denied, and +1 for the reverse."""

    label: str
    specific: bool
    reversed: bool
    """An event is denied, ends or eases. A quantity that falls is an event of its own."""
    subject: str
    head: str
    sign: int


def name_event(subject: str, particle: str, word: str, phrase: Phrase, negated: bool, pointed: bool) -> Frame:
    """`word` is the head: the phrase's text, or the end of its compound."""
    if negated and not subject and phrase.kind == "noun" and (quantity := scale(word)) and quantity.rated:
        subject, word, negated = word, quantity.down, False
    head, negated = _resolve(subject, word, phrase, negated)
    if head and not head.name:
        own, word = split(subject)
        return name_event(own, "が", word or subject, Phrase("noun", subject), False, pointed)
    if head:
        joint = "が" if negated else "" if head.glued else "の"
        label = subject + joint * bool(subject) + head.name + "しない" * negated
    else:
        label = _plain(subject, particle, phrase, negated)
    label = canonical(label)
    if label in IDIOMS:
        label, negated = IDIOMS[label], False
        subject, head = _parts(label)
        word = head.name if head else label
    sign = head.sign if head else HEADS[word].moves if phrase.kind == "adjective" and word in HEADS else 0
    specific = not pointed and _is_specific(label, subject, word, phrase, negated)
    return Frame(
        label, specific, _is_reversed(label), subject, head.name if head else word, (-sign or -1) if negated else sign
    )


def name_vague(subject: str, particle: str, phrase: Phrase, negated: bool) -> Frame:
    """A span whose head says nothing: 影響が出た. It has no label if its words alone would not read (なる)."""
    reads = subject or phrase.text.endswith("影響")
    label = canonical(_plain(subject, particle, phrase, negated)) if reads else ""
    return Frame(label, False, _is_reversed(label), subject, "", -negated)


def name_risk(frame: Frame) -> Frame:
    """The risk of an event is not the event: 延焼のおそれ."""
    if not frame.head or frame.label.endswith("おそれ"):
        return frame
    is_clause = frame.label[-1] in "うくぐすつぬぶむるい"
    return replace(frame, label=frame.label + ("おそれ" if is_clause else "のおそれ"), reversed=False)


def name_unread(text: str) -> Frame:
    """A span in which no event is found stands for itself."""
    text = " ".join("".join(char if char.isprintable() else " " for char in text).split())
    label = canonical(text if len(text) <= LONGEST else "…" + text[-LONGEST:]) or "…"
    return Frame(label, False, _is_reversed(label), "", "", 0)


def _resolve(subject: str, word: str, phrase: Phrase, negated: bool) -> tuple[Head | None, bool]:
    """The head that the label uses, and whether it is still negated. A head with no name leaves the subject alone."""
    head, quantity = HEADS.get(word), scale(subject)
    if head is None or word in WORDS["standalone"] or (word in WORDS["figurative"] and subject and not quantity):
        still = quantity and quantity.rated and negated and word in WORDS["moving"]
        return (HEADS[quantity.down], False) if quantity and still else (None, negated)
    if negated and head.denied is not None and (head.denied or subject):
        head, negated = HEADS.get(head.denied, Head("")), False
    if quantity and head.name in ("停滞", "伸び悩み") and not negated:
        return HEADS[quantity.flat], False
    if quantity and (way := head.moves or (head.rates if quantity.rated and head.name != "回復" else 0)):
        return HEADS[quantity.up if way > 0 else quantity.down], negated
    if (phrase.kind == "adjective" and subject and head.moves) or (negated and phrase.kind != "noun"):
        return None, negated
    return head, negated


def _plain(subject: str, particle: str, phrase: Phrase, negated: bool) -> str:
    """The label for a head that the lexicon lacks: a noun phrase where the head is a noun, and a clause otherwise."""
    text = phrase.text
    if phrase.kind in ("verb", "adjective"):
        head = phrase.stem + "ない" if negated and "ない" not in text[-2:] else phrase.voice or text
    elif negated and phrase.kind == "verbal noun":
        head = text + ("できない" if phrase.potential else (phrase.stem or "し") + "ない")
    elif (phrase.adjectival or (phrase.kind == "copula" and not phrase.active)) and not is_event(text):
        head = text + "でない" * negated
    else:
        head = text + "がない" * negated
        particle = "への" if particle in ("に", "への") else "での" if particle == "で" and not is_event(text) else "の"
    # These may stand for を, so before a verb they stay as written: ホウ酸も加える, 採用はしない.
    if particle in ("は", "も", "しか") and not (phrase.verbal and (negated or phrase.kind == "verb")):
        particle = "が"
    return subject + particle * bool(subject) + head


def _is_specific(label: str, subject: str, word: str, phrase: Phrase, negated: bool) -> bool:
    if label in WORDS["vague"] or subject in WORDS["wrappers"]:
        return False
    if subject or is_event(label):
        return True
    if word in HEADS or phrase.adjectival or phrase.kind in ("verb", "adjective", "copula"):
        return False
    return negated or phrase.named or (len(word) > 2 and not scale(word))


def _is_reversed(label: str) -> bool:
    subject, head = _parts(label)
    eases = head is not None and (head.ends or head.moves < 0) and bool(subject) and not scale(subject)
    return label.endswith("ない") or (eases and label not in WORDS["standalone"])


@lru_cache(maxsize=1 << 16)
def falls(label: str) -> bool:
    """Whether a quantity goes down or worsens. From the label alone, since an event has one row in the store."""
    subject, head = _parts(label)
    return head is not None and head.sign < 0 and not head.glued and bool(scale(subject))


def _parts(label: str) -> tuple[str, Head | None]:
    name = ending(label, _NAMES)
    return (label.removesuffix(name).removesuffix("の"), HEADS[name]) if name else ("", None)


def repeats(ours: Frame, theirs: Frame) -> bool:
    """Whether two events are one in other words, so that a chain with both would go round or stand still."""
    a, b = ours.label, theirs.label
    if a.endswith(b) or b.endswith(a):
        return True
    a, b = ours.subject, theirs.subject
    return (
        bool(a and b)
        and (ours.sign == theirs.sign != 0 or ours.head == theirs.head)
        and (a.endswith(b) or b.endswith(a))
    )
