"""Chains: ranked paths along links, without cycles."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import lru_cache
from itertools import pairwise
from math import log2
from typing import NamedTuple

from causal_etl.linking.claims import Claim, best_edges, linkable, meeting
from causal_etl.linking.collector import uncollected
from causal_etl.linking.labels import Frame, repeats
from causal_etl.records import Chain, Link
from causal_etl.settings import Settings

LONGEST = 6
"""Pairs in a chain."""
BEAM = 8
"""Paths of each length that are kept, for each chain wanted."""
BRANCHES = 5
"""The best links into or out of a pair that a path may take."""

MODALITY = {"fact": 1.0, "hedged": 0.8, "hypothetical": 0.6}
LOOSE_END = 0.7
"""What a score is multiplied by for an end that names no specific event."""
CORROBORATED = 0.98
"""A link's strength where two steps, each reported more than once, meet at the very same event."""
SEEN = 0.6
"""What a step is still worth for each better chain that shows it."""


class Path(NamedTuple):
    pairs: tuple[str, ...]
    nodes: tuple[Frame, ...]
    trust: float
    """The product of the chances that each pair and each link is right."""
    supports: tuple[float, ...]
    """The binary logarithm of each step's support."""

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple([node.label for node in self.nodes])

    @property
    def score(self) -> float:
        first, last = self.nodes[0], self.nodes[-1]
        return self.trust * _weight(self.supports) * LOOSE_END ** (2 - first.specific - last.specific)


@lru_cache(maxsize=1 << 14)
def _weight(supports: tuple[float, ...]) -> float:
    """What a right chain is worth: more for each step and its support, and most for a stretch that is all well
    supported. One famous step does not carry a chain, and one more step never takes worth away."""
    stretches = (supports[start:stop] for stop in range(2, len(supports) + 1) for start in range(stop - 1))
    return len(supports) + sum(supports) / 4 + max(len(steps) * min(steps) for steps in stretches) / 2


@uncollected()
def find_chains(claims: Sequence[Claim], links: Sequence[Link], day: date, settings: Settings) -> list[Chain]:
    """The best chains that include a pair of `day`, best first. They depend on no input's order."""
    if not links:
        return []
    graph = _Graph(linkable(claims), links, paper=settings.method == "markers")
    width = BEAM * settings.chains_per_day
    level = _best(graph.seeds(day, width), width)
    paths = list(level)
    for _ in range(LONGEST - 2):
        level = _best((longer for path in level for longer in graph.extend(path)), width)
        paths += level
    return _varied(paths, settings.chains_per_day)


class _Graph:
    """The pairs that may join a chain, each as a path of one step, and the links between them."""

    def __init__(self, claims: Sequence[Claim], links: Iterable[Link], paper: bool) -> None:
        self._paper = paper
        self._claims = {claim.id: claim for claim in claims}
        self._steps = dict(_steps(claims, paper))
        usable = (link for link in links if link.from_pair in self._steps and link.to_pair in self._steps)
        self._links = sorted(usable, key=lambda link: (-self._promise(link), link.from_pair, link.to_pair))
        self._out, self._in = defaultdict(list), defaultdict(list)
        for link in self._links:
            self._out[link.from_pair].append(link)
            self._in[link.to_pair].append(link)

    def seeds(self, day: date, width: int) -> Iterator[Path]:
        """Paths of two pairs, one of them the day's: the most promising link for each way through."""
        seen = set()
        for link in self._links:
            before, after = self._steps[link.from_pair], self._steps[link.to_pair]
            if day in (self._claims[link.from_pair].day, self._claims[link.to_pair].day):
                way = before.labels + after.labels
                if way not in seen and (path := self._join(before, link, after)):
                    seen.add(way)
                    yield path
            if len(seen) >= 2 * width:
                return

    def extend(self, path: Path) -> Iterator[Path]:
        onward = (self._join(path, link, self._steps[link.to_pair]) for link in self._out[path.pairs[-1]][:BRANCHES])
        back = (self._join(self._steps[link.from_pair], link, path) for link in self._in[path.pairs[0]][:BRANCHES])
        return filter(None, (*onward, *back))

    def _strength(self, link: Link) -> float:
        """From 0 to 1, without the confidence of its pairs, which their steps carry."""
        if self._paper:
            return link.score / (link.score + 1)
        before, after = self._steps[link.from_pair], self._steps[link.to_pair]
        if before.nodes[1] == after.nodes[0] and before.supports[0] and after.supports[0]:
            return CORROBORATED
        pairs = self._claims[link.from_pair].pair, self._claims[link.to_pair].pair
        return link.score / (pairs[0].confidence * pairs[1].confidence or 1)

    def _promise(self, link: Link) -> float:
        before, after = self._steps[link.from_pair], self._steps[link.to_pair]
        return before.trust * after.trust * self._strength(link) * _weight(before.supports + after.supports)

    def _join(self, before: Path, link: Link, after: Path) -> Path | None:
        if not set(before.pairs).isdisjoint(after.pairs):
            return None
        joint = max(meeting(self._claims[link.from_pair], self._claims[link.to_pair]), key=lambda frame: frame.specific)
        left, right = before.nodes[:-1], after.nodes[1:]
        couples = [(a, b) for a in (*left, joint) for b in right] + [(a, joint) for a in left]
        if any(a.label == b.label if self._paper else repeats(a, b) for a, b in couples):
            return None
        trust = before.trust * after.trust * self._strength(link)
        return Path(before.pairs + after.pairs, (*left, joint, *right), trust, before.supports + after.supports)


def _steps(claims: Sequence[Claim], paper: bool) -> Iterator[tuple[str, Path]]:
    """The paper chains every pair. We chain reasons whose spans both say something."""
    edges = best_edges(claims if paper else (claim for claim in claims if claim.pair.kind == "reason"))
    for claim in claims:
        edge = edges.get(claim.id)
        if edge and (paper or (edge.cause.head and edge.effect.head)):
            trust = 1.0 if paper else claim.pair.confidence * MODALITY[claim.pair.modality]
            trust *= min(1, edge.support / (edge.against or 1)) ** 0.5
            yield claim.id, Path((claim.id,), (edge.cause, edge.effect), trust, (log2(edge.support),))


def _best(paths: Iterable[Path], width: int) -> list[Path]:
    """The best path for each sequence of events, and of those the best `width`."""
    distinct: dict[tuple[str, ...], Path] = {}
    for path in sorted(paths, key=lambda path: (-path.score, path.pairs)):
        distinct.setdefault(path.labels, path)
    return list(distinct.values())[:width]


def _varied(paths: Iterable[Path], wanted: int) -> list[Chain]:
    """Take the best path again and again, each time discounting the steps that are already shown."""
    heap = [(-path.score, path.pairs, path.labels, path.score) for path in paths]
    heapq.heapify(heap)
    shown: Counter[tuple[str, str]] = Counter()
    chains: list[Chain] = []
    while heap and len(chains) < wanted:
        _, pairs, labels, score = heapq.heappop(heap)
        steps = list(pairwise(labels))
        if all(shown[step] for step in steps):
            continue
        left = score * sum(SEEN ** shown[step] for step in steps) / len(steps)
        if heap and left < -heap[0][0]:
            heapq.heappush(heap, (-left, pairs, labels, score))
        else:
            chains.append(Chain(pairs, labels, round(left, 4)))
            shown.update(steps)
    return chains
