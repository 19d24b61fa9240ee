"""Links: the effect of one pair is the cause of another."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import product, starmap

from causal_etl.linking.candidates import Step, across_articles, within_articles
from causal_etl.linking.claims import LEADING, Claim, Topics, best_edges, linkable, make_link, shared_topic
from causal_etl.linking.collector import uncollected
from causal_etl.linking.compounds import scale
from causal_etl.linking.labels import repeats
from causal_etl.linking.lexicon import WORDS
from causal_etl.linking.matching import same_events
from causal_etl.linking.paper import paper_links
from causal_etl.linking.reading import Reading
from causal_etl.records import Basis, Link, Pair, Span
from causal_etl.settings import Settings
from causal_etl.text import get_tokenizer

WITHIN = 0.6
"""The `same_event` that joins two pairs of one article."""
ACROSS = 0.75
"""The same for two articles, which have less in common to go on. A shared topic lowers it to WITHIN."""
EACH_DETAIL = 0.97
"""Its discount for each word that only the cause has: tobacco sales need not be the sales that fell elsewhere."""
NESTED = 0.9
"""The least that it is taken to be where one stretch of text is both the effect and the cause."""

OTHER_ARTICLE = 0.9
OTHER_TOPIC = 0.95
EACH_DAY = 0.97
NO_REASON = 0.8
"""What a score is multiplied by: for two articles, no shared topic, each day between, each purpose or condition."""
LOOSE_END = 0.95
EMPTY_END = 0.8
"""The same for an outer span that names no specific event (悪くなる), or none at all (行われた)."""


@uncollected()
def find_links(claims: Sequence[Claim], topics: Topics, settings: Settings) -> list[Link]:
    """The links of a whole window: the best few for each effect, whatever the order of the claims."""
    claims = linkable(claims)
    if settings.method == "markers":
        return paper_links(claims, topics, settings)
    within = list(within_articles(claims))
    explained = {target.id for source, target in within if _is_nested(source.pair, target.pair)}
    across = across_articles(claims, best_edges(claims), explained, settings.links_per_effect)
    within = [(a, b) for a, b in within if b.id not in explained or _overlap(a.pair.effect, b.pair.cause)]
    steps = [step for step in (*within, *across) if _advances(*step)]
    stories = _Stories(claims)
    ranked = defaultdict(list)
    for (source, target), same in zip(steps, _sameness(steps), strict=True):
        if judged := _judge(source, target, same, topics, stories):
            ranked[source.id].append((-judged[0], target.id, judged[1], source, target))
    return [
        make_link(source, target, topics, basis, -score)
        for key in sorted(ranked)
        for score, _, basis, source, target in sorted(ranked[key])[: settings.links_per_effect]
    ]


def _sameness(steps: Sequence[Step]) -> list[float]:
    """`same_event` for each step, computed once for each couple of readings."""
    couples = [(source.effect, target.cause) for source, target in steps]
    distinct = list(dict.fromkeys(couples))
    scores = dict(zip(distinct, same_events(distinct), strict=True))
    return [scores[couple] for couple in couples]


def _advances(source: Claim, target: Claim) -> bool:
    """Whether the two make A → B → C: no second report of A → B, no way back to A, and no B too vague to follow."""
    if not source.effect.frames[-1].head or not target.cause.frames[-1].head:
        return False
    if source.article_id == target.article_id:
        ours, theirs = source.pair, target.pair
        if _overlap(ours.effect, theirs.effect) or _overlap(ours.cause, theirs.effect):
            return False
        if target.cause.pointed and theirs.cause.start < ours.effect.start and ours.effect.field == "body":
            return False
    return not (
        _repeat(source.effect, target.effect)
        or _repeat(source.cause, target.effect)
        or _repeat(source.cause, target.cause)
    )


def _repeat(ours: Reading, theirs: Reading) -> bool:
    return any(starmap(repeats, product(ours.frames, theirs.frames)))


def _is_nested(inner: Pair, outer: Pair) -> bool:
    return _overlap(inner.cause, outer.cause) and _overlap(inner.effect, outer.cause)


def _overlap(ours: Span, theirs: Span) -> bool:
    return ours.field == theirs.field and ours.start < theirs.end and theirs.start < ours.end


def _judge(
    source: Claim, target: Claim, same: float, topics: Topics, stories: "_Stories"
) -> tuple[float, Basis] | None:
    """A link's score and basis, if there is one."""
    agree = shared_topic(source, target, topics, LEADING) is not None
    basis: Basis = "words"
    if source.article_id == target.article_id:
        effect, cause = source.pair.effect, target.pair.cause
        if _overlap(effect, cause) and abs(effect.end - cause.end) <= 4:  # but for an inflection
            same = max(same, NESTED)
        if same < WITHIN:
            return None
    else:
        same *= EACH_DETAIL ** len(set(target.cause.concepts).difference(source.effect.concepts, source.cause.concepts))
        if same < (WITHIN if agree else ACROSS) or not stories.may_join(source, target):
            return None
        basis = "words" if same >= ACROSS else "topic"
        same *= OTHER_ARTICLE * (1 if agree else OTHER_TOPIC) * EACH_DAY ** abs((target.day - source.day).days)
    for pair in source.pair, target.pair:
        same *= pair.confidence * (1 if pair.kind == "reason" else NO_REASON)
    for end in source.cause.frames[-1], target.effect.frames[-1]:
        same *= 1 if end.specific else LOOSE_END if end.head else EMPTY_END
    return round(same, 4), basis


class _Stories:
    """Tells whether two articles can be speaking of one event. A fire is one of many; the strong yen is everyone's."""

    def __init__(self, claims: Sequence[Claim]) -> None:
        self._sentences = defaultdict(set)
        self._names: dict[str, frozenset[str]] = {}
        for claim in claims:
            self._sentences[claim.article_id].add(claim.sentence)

    def may_join(self, source: Claim, target: Claim) -> bool:
        if _is_general(source.effect) and _is_general(target.cause):
            return True
        ours, theirs = self._names_in(source.article_id), self._names_in(target.article_id)
        return not (ours and theirs and ours.isdisjoint(theirs))

    def _names_in(self, article: str) -> frozenset[str]:
        if article not in self._names:
            self._names[article] = frozenset().union(*map(_names, self._sentences[article]))
        return self._names[article]


def _is_general(reading: Reading) -> bool:
    return any(frame.label in WORDS["standalone"] or scale(frame.subject) for frame in reading.frames)


@lru_cache(maxsize=1 << 15)
def _names(sentence: str) -> frozenset[str]:
    return (
        frozenset(word.base for word in get_tokenizer().words(sentence) if word.pos2 == "固有名詞")
        - WORDS["everywhere"]
    )
