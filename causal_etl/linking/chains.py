"""Chains: ranked paths along links, without cycles."""

from collections.abc import Sequence
from datetime import date

from causal_etl.linking.claims import Claim
from causal_etl.records import Chain, Link
from causal_etl.settings import Settings


def find_chains(claims: Sequence[Claim], links: Sequence[Link], day: date, settings: Settings) -> list[Chain]:
    by_id = {claim.id: claim for claim in claims}
    ranked = sorted(links, key=lambda link: (-link.score, link.from_pair, link.to_pair))
    following: dict[str, list[Link]] = {}
    for link in ranked:
        following.setdefault(link.from_pair, []).append(link)
    chains, used = [], set()
    for link in ranked:
        path, score = [link.from_pair, link.to_pair], link.score
        while len(path) < 6 and (step := next((s for s in following.get(path[-1], ()) if s.to_pair not in path), None)):
            path.append(step.to_pair)
            score += step.score
        if used.isdisjoint(path) and any(by_id[p].day == day for p in path):
            used.update(path)
            nodes = [by_id[path[0]].cause, *(by_id[p].effect for p in path)]
            chains.append(Chain(tuple(path), tuple(node.events[0].label for node in nodes), score))
    return sorted(chains, key=lambda chain: (-chain.score, chain.pairs))[: settings.chains_per_day]
