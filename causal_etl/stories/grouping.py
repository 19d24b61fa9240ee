"""Find a window's stories, and the copies among their articles."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from causal_etl.stories.merging import merge, typical
from causal_etl.stories.records import Item, Sketch
from causal_etl.stories.vectors import dot

RELATED = 0.5
RELATED_ON_AVERAGE = 0.42

_KEYS = 10  # an article is looked up by its weightiest terms, and by its title's
_RECENT = 24  # articles remembered for each term
_CANDIDATES = 5
_IN_BODY = 0.7  # what a title's term counts for when only the other article's body has it
_COPIED = 0.6  # the share of opening sentences that a copy keeps
_PER_DAY, _OTHER_DATELINE = -0.03, -0.15
_RIVAL_NAMES, _NO_COMMON_NAME = -0.15, -0.35
_SAME_OUTLET, _OTHER_OUTLET = -0.09, 0.05


class Group(NamedTuple):
    items: list[Item]
    lead: Item
    """The titled article that is most like the others."""
    reports: dict[str, str]


def group(items: Sequence[Item]) -> list[Group]:
    """The items must be in order of time. The work grows in step with their number."""
    same_text: dict[object, list[Item]] = defaultdict(list)
    for item in items:
        same_text[item.profile.title, *item.profile.sketch.sentences].append(item)
    texts = list(same_text.values())
    firsts = [each[0] for each in texts]

    def alike(one: int, other: int) -> float:
        return likeness(firsts[one], firsts[other])

    groups = []
    for members in merge(len(texts), _candidates(firsts), alike, RELATED, RELATED_ON_AVERAGE):
        originals = _originals([firsts[at] for at in members])
        reports = {item.id: original.id for at, original in zip(members, originals, strict=True) for item in texts[at]}
        lead = typical([at for at in members if firsts[at].profile.subject] or members, alike)
        groups.append(Group([item for at in members for item in texts[at]], firsts[lead], reports))
    return groups


def _candidates(items: Sequence[Item]) -> Iterator[tuple[int, int]]:
    """For each article, the few earlier ones that share most of its key terms."""
    holders: dict[str, list[int]] = defaultdict(list)
    for at, item in enumerate(items):
        earlier: list[int] = []
        for term in dict.fromkeys(islice(item.profile.sketch.terms, _KEYS)) | item.profile.sketch.title:
            earlier += holders[term][-_RECENT:]
            holders[term].append(at)
        if earlier:
            yield from ((other, at) for other, shared in Counter(earlier).most_common(_CANDIDATES) if shared > 1)


def likeness(one: Item, other: Item) -> float:
    """By text, title and date. Negative for two that must never share a story."""
    a, b = one.profile.sketch, other.profile.sketch
    if any(set(numbers).isdisjoint(b.serials.get(counted, numbers)) for counted, numbers in a.serials.items()):
        return -1
    text = dot(a.terms, b.terms)
    titles = [covered(own, by) for own, by in ((a, b), (b, a)) if own.title]
    score = (2 * text + min(titles) + sum(titles) / len(titles)) / 4 if titles else text
    # Two reports of one event name the same things; two articles from one template each name their own.
    absent = [[name not in by.mentions for name in own.names] for own, by in ((a, b), (b, a))]
    if all(map(any, absent)):
        score += _NO_COMMON_NAME if all(map(all, absent)) else _RIVAL_NAMES
    # Outlets word one story differently, while one outlet words different stories alike.
    if one.source and other.source:
        score += _SAME_OUTLET if one.source == other.source else _OTHER_OUTLET
    if one.day and other.day and one.day != other.day:
        other_dateline = bool(a.dateline and b.dateline) and a.dateline != b.dateline
        score += _PER_DAY * abs((one.day - other.day).days) + _OTHER_DATELINE * other_dateline
    return max(score, 0)


def covered(own: Sketch, by: Sketch) -> float:
    """How much of one article's title another mentions."""
    return sum(share * (term in by.title or _IN_BODY * (term in by.mentions)) for term, share in own.title.items())


def _originals(items: Sequence[Item]) -> list[Item]:
    """For each of a story's articles, the first that has most of its opening sentences: itself, unless it is a copy."""
    if len(items) == 1:
        return list(items)
    first_with: dict[int, int] = {}
    originals: list[Item] = []
    for at, item in enumerate(items):
        own = set(item.profile.sketch.sentences)
        holders = Counter(first_with[each] for each in item.profile.sketch.sentences if each in first_with)
        copied = [other for other, shared in holders.most_common() if shared >= _COPIED * len(own)]
        originals.append(originals[copied[0]] if copied else item)
        for each in own:
            first_with.setdefault(each, at if not copied else copied[0])
    return originals
