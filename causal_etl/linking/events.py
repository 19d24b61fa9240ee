"""From phrases to events: find each clause's head, look through the words that only carry it, and find its subject."""

from causal_etl.linking.compounds import is_event, scale, split
from causal_etl.linking.labels import Frame, name_event, name_risk, name_vague
from causal_etl.linking.lexicon import HEADS, WORDS, canonical
from causal_etl.linking.phrases import OBLIQUE, Phrase

MOST = 4
"""Events for one span. A longer list keeps its end."""

_ARGUMENT = frozenset("が は も を すら さえ しか までも".split())
_GOAL = frozenset("に には にも までに へ への".split())
_LIGHT, _WRAPPERS, _STANDALONE = WORDS["light"], WORDS["wrappers"], WORDS["standalone"]
_EMPTY = _LIGHT | _WRAPPERS | {""}


def read_frames(phrases: list[Phrase]) -> list[Frame]:
    """The events of a span in the order written. A vague one is kept only when there is no other."""
    frames = [frame for end in _clause_ends(phrases)[-MOST:] for frame in _frames(phrases, end, False)]
    if len(frames) > 1:
        named = {frame.label: frame for frame in frames if frame.specific or _is_thing(frame)}
        return list(named.values())[-MOST:] or frames[-1:]
    return frames


def _is_thing(frame: Frame) -> bool:
    return bool(frame.head) and frame.head not in HEADS and frame.label[-1] > "ん"


def _clause_ends(phrases: list[Phrase]) -> list[int]:
    """The last phrase, and the predicates joined to it by "and". What precedes "but" or "because" is background."""
    ends = [len(phrases) - 1] if phrases else []
    for at in range(len(phrases) - 2, -1, -1):
        phrase = phrases[at]
        if phrase.kind == "noun":
            if phrase.comma and phrase.text in ("ほか", "うえ") and at and phrases[at - 1].attributive:
                ends.append(at - 1)
            elif phrase.comma and phrase.text in _WRAPPERS:
                break
        elif phrase.form.startswith(("連用", "終止")) and phrase.particle in ("", "て", "で", "たり", "し"):
            follows = phrase.verbal and phrase.form.startswith("連用") and _has_subject(phrases[at + 1 : at + 3])
            if (phrase.comma or follows) and not (phrase.text == "受ける" and is_event(phrases[at - 1].text)):
                ends.append(at)
        elif phrase.comma:
            break
    return ends[::-1]


def _has_subject(phrases: list[Phrase]) -> bool:
    return any(phrase.kind == "noun" and phrase.particle in ("が", "も") for phrase in phrases)


def _frames(phrases: list[Phrase], at: int, negated: bool) -> list[Frame]:
    """The events that the phrase at `at` heads, with those listed before it."""
    phrase = phrases[at]
    negated ^= phrase.negated
    if phrase.text in WORDS["impossible"] and at > 1 and phrases[at - 1].text == "こと":
        return _frames(phrases, at - 2, not negated)
    if (inner := _carried(phrases, at, negated)) is not None:
        found = _frames(phrases, inner, negated)
        return list(map(name_risk, found)) if phrase.text in WORDS["risks"] and not negated else found
    if phrase.text in _EMPTY and not (phrase.text in WORDS["reports"] and at):
        return [_vague(phrases, at, negated)]
    found, first = _headed(phrases, at, negated)
    if phrase.kind == "noun" and (sibling := _sibling(phrases, first)) is not None:
        return _frames(phrases, sibling, negated) + found
    return found


def _carried(phrases: list[Phrase], at: int, negated: bool) -> int | None:
    """Where the event is, if the phrase at `at` only carries it: 停電 in 停電が続く and in 停電の影響."""
    if not at:
        return None
    phrase, before = phrases[at], phrases[at - 1]
    text, clause = phrase.text, before.attributive and before.verbal
    modified = before.kind == "noun" and before.particle in ("の", OBLIQUE) and bool(before.text) and not before.comma
    if text.endswith("影響") and text in _WRAPPERS:
        return at - 1 if phrase.kind == "noun" and not negated and (clause or modified) else None
    if phrase.kind == "noun" and before.particle != "が" and (text in WORDS["holders"] or text in WORDS["reports"]):
        carries = modified and (is_event(before.text) or (text == "発生" and before.active))
        return at - 1 if clause or carries else None
    if text in _EMPTY and phrase.kind in ("noun", "copula"):
        return at - 1 if before.attributive or modified else _argument(phrases, at)
    goal = before.particle in _GOAL or (before.particle == "で" and before.text in HEADS and text == "推移")
    if text in WORDS["becoming"] and goal and before.text and not (before.named or before.comma):
        return at - 1
    if text in _LIGHT or (text in _WRAPPERS and phrase.verbal):
        if _means_more(phrase, before):
            return None
        if at > 1 and before.particle in ("は", "が") and phrases[at - 2].verbal and phrases[at - 2].particle == "と":
            return at - 2
        quoted = before.particle.startswith("と") or (
            before.kind != "noun" and before.particle in ("", "の", "のが", "のは")
        )
        return at - 1 if before.text and not before.comma and quoted else _argument(phrases, at)
    if text in WORDS["intense"] or (text in HEADS and HEADS[text].moves > 0):
        subject = _subject(phrases, at)
        noun = "" if subject is None else phrases[subject].text
        if noun in _WRAPPERS or ((is_event(noun) or noun in HEADS) and not scale(noun) and not phrase.negated):
            return subject
        holder = noun in WORDS["holders"] or noun.endswith(("者", "客", "企業"))
        if subject and holder and phrases[subject - 1].attributive and phrases[subject - 1].verbal:
            return subject - 1
    return None


def _means_more(light: Phrase, before: Phrase) -> bool:
    """Whether a light predicate has its full sense here: 時間が掛かる, 数が分からない, 水素が発生する."""
    if light.text in ("分かる", "わかる"):
        return light.negated
    if light.text == "発生":
        return before.particle == "が" and not (
            before.active or before.text in _EMPTY or before.text in HEADS or is_event(before.text)
        )
    return light.text in WORDS["hanging"] and before.text != "拍車"


def _vague(phrases: list[Phrase], at: int, negated: bool) -> Frame:
    phrase = phrases[at]
    if phrase.text.endswith("影響") and (target := _goal(phrases, at)) is not None:
        return name_vague(_noun(phrases, target), "に", Phrase("noun", "影響"), negated)
    if phrase.kind == "verb" and (subject := _argument(phrases, at)) is not None:
        return name_vague(_noun(phrases, subject), "が", phrase, negated)
    return name_vague("", "", phrase, negated)


def _headed(phrases: list[Phrase], at: int, negated: bool) -> tuple[list[Frame], int]:
    """The events with this head, one for each listed subject, and the first phrase that they use."""
    phrase = phrases[at]
    pointed = phrase.pointed and not phrase.named
    own, word = split(phrase.text) if phrase.kind not in ("verb", "adjective") else ("", "")
    if own:
        return [name_event(_owned(phrases, at, own), "が", word, phrase, negated, pointed)], at
    subject = _subject(phrases, at)
    if phrase.text in _STANDALONE or (subject is None and is_event(phrase.text)):
        return [name_event(_place(phrases, at), "で", phrase.text, phrase, negated, pointed)], at
    if subject is None:
        goal = _goal(phrases, at) if phrase.kind != "noun" else None
        noun = _place(phrases, at) if goal is None else _noun(phrases, goal)
        return [name_event(noun, "で" if goal is None else "に", phrase.text, phrase, negated, pointed)], at
    subjects = [subject]
    while len(subjects) < MOST and (sibling := _sibling(phrases, subjects[0])) is not None:
        if not _shares(phrases[sibling].text, phrase, adjacent=sibling == subjects[0] - 1):
            break
        subjects.insert(0, sibling)
    particle = phrases[subject].particle if phrases[subject].particle in ("を", "は", "も", "しか", "への") else "が"
    pointed = phrases[subject].pointed and not phrases[subject].named
    found = [name_event(_noun(phrases, each), particle, phrase.text, phrase, negated, pointed) for each in subjects]
    return found, subjects[0]


def _shares(noun: str, head: Phrase, adjacent: bool) -> bool:
    """Whether a listed noun is one more subject (売上や客数の減少), and no event of its own (円高や客数の減少)."""
    if is_event(noun) or noun in HEADS:
        return head.kind != "noun" and not split(noun)[1] and noun not in HEADS
    return bool(scale(noun)) or (adjacent and (head.kind != "noun" or head.active or head.text in HEADS))


def _argument(phrases: list[Phrase], at: int, particles: frozenset[str] = _ARGUMENT) -> int | None:
    """The nearest subject or object in the clause of the phrase at `at`."""
    for left in range(at - 1, -1, -1):
        phrase = phrases[left]
        if phrase.kind == "noun":
            if phrase.text and phrase.particle in particles:
                return left
        elif phrase.comma or (phrase.verbal and phrase.text != "する"):
            break
    return None


def _goal(phrases: list[Phrase], at: int) -> int | None:
    """The に-phrase that stands in for a missing subject: 病院に運ばれた, 売上に影響する."""
    goal = _argument(phrases, at, _GOAL)
    return None if goal is None or phrases[goal].text in _EMPTY else goal


def _subject(phrases: list[Phrase], at: int) -> int | None:
    """What the head at `at` happens to."""
    phrase = phrases[at]
    if phrase.kind not in ("noun", "copula"):
        return _argument(phrases, at)
    left = at - 1
    while left > 0 and (not phrases[left].text or phrases[left].kind in ("adjective", "copula")):
        left -= 1
    if left >= 0 and phrases[left].kind == "noun" and phrases[left].text:
        if phrases[left].particle == "の" and not _is_background(phrases[left]):
            return left
        if phrases[left].particle in _GOAL and (phrase.text in HEADS or phrases[left].particle == "への"):
            return left
    predicative = phrase.kind == "copula" or phrase.particle in ("", "に", "と")
    return _argument(phrases, at) if phrase.text in HEADS or predicative else None


def _is_background(phrase: Phrase) -> bool:
    return phrase.text in _WRAPPERS or phrase.text.endswith("震災")


def _sibling(phrases: list[Phrase], at: int) -> int | None:
    """The item listed before the noun phrase that holds `at`."""
    for left in range(at - 1, -1, -1):
        phrase = phrases[left]
        if phrase.listed:
            names_a_modifier = phrase.named and not phrase.particle and left < at - 1 and not is_event(phrase.text)
            is_title = phrase.particle == "・" and phrases[left + 1].named
            return left if phrase.text and not (names_a_modifier or is_title) else None
        modifies = phrase.particle.endswith(("の", OBLIQUE)) or (phrase.attributive and not phrase.verbal)
        if phrase.comma or not modifies:
            break
    return None


def _noun(phrases: list[Phrase], at: int) -> str:
    """A subject with as much of what precedes it as tells it from others."""
    text = phrases[at].text
    if at and text in _WRAPPERS and phrases[at - 1].text and (phrases[at - 1].particle == "の" or text == "影響"):
        return _noun(phrases, at - 1) + "の影響" * (text == "影響")
    if text in WORDS["circumstances"]:
        return ""
    return _owned(phrases, at, text)


def _owned(phrases: list[Phrase], at: int, text: str) -> str:
    owner = phrases[at - 1] if at else None
    if owner and owner.kind == "noun" and owner.text and owner.particle in ("の", "が") and not _is_background(owner):
        whole, dependent = f"{owner.text}の{text}", _is_dependent(text, phrases[at])
        if text in HEADS and HEADS[text].glued:
            return canonical(owner.text + text)
        if (known := canonical(whole)) != whole:
            return known
        if (owner.named or owner.numbered) and (owner.particle == "の" or text in WORDS["relational"] or scale(text)):
            return whole
        if owner.particle == "の" and text in WORDS["glued"] and owner.text not in WORDS["people"]:
            return canonical(owner.text + text)
        if owner.particle == "の" and dependent:
            return whole
    unit = next((each.text for each in reversed(phrases[:at]) if "号機" in each.text), "")
    return f"{unit}の{text}" if unit and "号機" not in text else text


def _is_dependent(noun: str, phrase: Phrase) -> bool:
    """Whether a noun says little without its owner: 救急車の到着."""
    acts = phrase.active and noun == phrase.text and len(noun) == 2 and not scale(noun) and noun not in _STANDALONE
    return acts or noun in WORDS["relational"] or noun in HEADS


def _place(phrases: list[Phrase], at: int) -> str:
    """The name that tells an event with no subject from others: タイ in タイで洪水が起きた."""
    for phrase in reversed(phrases[: at * (phrases[at].text not in HEADS)]):
        if phrase.kind != "noun" and not phrase.attributive:
            break
        if phrase.particle in ("で", "では", "での", "でも") and (phrase.named or phrase.numbered):
            return "" if is_event(phrase.text) or phrases[at].text in _STANDALONE else phrase.text
    return ""
