"""The headline paper over one story: spread the scores (equations 17 and 18), and cluster the causes (3.3)."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse
from scipy.special import entr

from causal_etl.stories.grouping import Group
from causal_etl.stories.model import shipped
from causal_etl.stories.records import Description, Factor, Item, Passage, Statement
from causal_etl.stories.vectors import Vector, unit

THETA = 0.4
JOINING = 0.1
MOST_CLUSTERED = 1000
"""Clustering is cubic, so a story with more causes than this keeps its best."""

_BLOCK_CELLS = 4_000_000


def matrix(vectors: Sequence[Vector]) -> sparse.csr_array:
    columns: dict[str, int] = {}
    indices = [columns.setdefault(word, len(columns)) for vector in vectors for word in vector]
    weights = [weight for vector in vectors for weight in vector.values()]
    starts = np.cumsum([0, *map(len, vectors)])
    return sparse.csr_array((weights, indices, starts), shape=(len(vectors), len(columns)), dtype=float)


def entropy(p: np.ndarray) -> np.ndarray:
    """μ of equation 18, which the paper prints without its minus sign."""
    return (entr(p) + entr(1 - p)) / np.log(2)


def s_scores(vectors: Sequence[Vector], p_scores: Sequence[float]) -> list[float]:
    """Equation 17: the less sure a p-score is, the more it gives way to those of the story's similar descriptions."""
    if not vectors:
        return []
    rows, p = matrix(list(map(unit, vectors))), np.array(p_scores)
    spread = np.zeros(len(p))
    step = max(_BLOCK_CELLS // len(p), 1)
    for first in range(0, len(p), step):
        block = slice(first, first + step)
        sim = (rows[block] @ rows.T).toarray()
        np.fill_diagonal(sim[:, first:], 0)
        lengths = np.linalg.norm(sim, axis=1) * np.sqrt(np.maximum(p @ p - p[block] ** 2, 0))
        np.divide(sim @ p, lengths, out=spread[block], where=lengths > 0)
    mu = entropy(p)
    return ((1 - mu) * p + mu * spread).tolist()


def cluster(vectors: Sequence[Vector]) -> list[list[int]]:
    """Merge the two clusters with the nearest vectors into their plain mean, until no cosine reaches 0.1.

    Each cluster lists its members from the nearest to its vector.
    """
    rows = matrix(vectors)
    first_products = (rows @ rows.T).toarray()
    # Products of means are means of products, so the vectors themselves are never needed.
    products, members = first_products.copy(), {at: [at] for at in range(len(vectors))}
    while len(members) > 1:
        cosines = np.triu(_cosines(products), 1)
        i, j = map(int, np.unravel_index(cosines.argmax(), cosines.shape))
        if cosines[i, j] < JOINING:
            break
        members[i] += members.pop(j)
        for side in (products, products.T):
            side[i], side[j] = (side[i] + side[j]) / 2, 0
    cosines = _cosines(first_products)
    return [sorted(group, key=lambda at: (-round(cosines[at, group].sum(), 9), at)) for group in members.values()]


def _cosines(products: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(products.diagonal()).clip(1e-12)
    return products / np.outer(lengths, lengths)


def scored(group: Group) -> Iterator[tuple[Item, Passage, Description, float]]:
    """The descriptions in a story whose s-score passes θ. A copy takes no part in spreading, but shares the result."""
    passages = [each for item in group.items if group.reports[item.id] == item.id for each in item.profile.passages]
    originals = [d for passage in passages for d in passage.descriptions]
    scores = s_scores([shipped().descriptions.tfidf(d.words) for d in originals], [d.p_score for d in originals])
    known = {(*d.words, d.p_score): score for d, score in zip(originals, scores, strict=True)}
    for item in group.items:
        for passage in item.profile.passages:
            for d in passage.descriptions:
                if (score := known.get((*d.words, d.p_score), d.p_score)) > THETA:
                    yield item, passage, d, round(score, 3)


def causes(group: Group) -> list[Factor]:
    """The story's cause clusters."""
    stated: dict[tuple[str, ...], list[Statement]] = {}
    for item, passage, description, score in scored(group):
        span, report = passage.span(description), group.reports[item.id]
        statement = Statement(item.id, report, span.text, score, span, passage.text)
        stated.setdefault((report, *description.words), []).append(statement)
    keys = sorted(stated, key=lambda key: -stated[key][0].score)[:MOST_CLUSTERED]
    clusters = cluster([shipped().descriptions.tfidf(key[1:]) for key in keys]) if keys else []
    return [Factor([statement for at in members for statement in stated[keys[at]]]) for members in clusters]
