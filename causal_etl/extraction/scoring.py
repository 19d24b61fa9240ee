"""Score pairs against labels. docs/accuracy.md defines the figures."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from causal_etl.extraction.labels import Label, Stretch
from causal_etl.records import Pair, Span

Fit = Callable[[Pair, Label], float]


def _dice(span: Span, stretch: Stretch) -> float:
    common = len(range(max(span.start, stretch.start), min(span.end, stretch.end))) * (span.field == stretch.field)
    return 2 * common / (span.end - span.start + stretch.end - stretch.start)


def _cause_fit(pair: Pair, label: Label) -> float:
    return _dice(pair.cause, label.cause)


def _pair_fit(pair: Pair, label: Label) -> float:
    in_title = label.headline or label.effect.field == "title"
    return min(_cause_fit(pair, label), in_title if pair.effect.field == "title" else _dice(pair.effect, label.effect))


MEASURES: dict[str, tuple[Fit, float]] = {
    "loose": (_pair_fit, 0.5),
    "tight": (_pair_fit, 0.8),
    "cause": (_cause_fit, 0.5),
}


def judge(pairs: Iterable[Pair], labels: Sequence[Label], measure: str = "loose") -> list[tuple[Pair, Label | None]]:
    """The pairs of one article that count, each with the required label that it matches, or None if it is wrong."""
    fit, least = MEASURES[measure]
    scored = [pair for pair in pairs if pair.kind != "concession" and pair.cause.field == "body"]
    couples = [(p, n, fit(pair, label)) for p, pair in enumerate(scored) for n, label in enumerate(labels)]
    taken: dict[int, int] = {}
    for p, n, overlap in sorted(couples, key=lambda couple: (labels[couple[1]].optional, -couple[2])):
        if overlap >= least and p not in taken and n not in taken.values():
            taken[p] = n
    verdicts = [(pair, labels[taken[p]] if p in taken else None) for p, pair in enumerate(scored)]
    return [(pair, label) for pair, label in verdicts if not (label and label.optional)]


def score(articles: Sequence[tuple[Sequence[Pair], Sequence[Label]]]) -> dict[str, dict[str, float]]:
    """The figures of each measure, over articles given as their pairs and their labels."""
    return {measure: _figures(articles, measure) for measure in MEASURES}


def _figures(articles: Sequence[tuple[Sequence[Pair], Sequence[Label]]], measure: str) -> dict[str, float]:
    n: Counter[str] = Counter()
    for pairs, labels in articles:
        for wanted in labels:
            if not wanted.optional and wanted.kind != "concession" and wanted.cause.field == "body":
                n.update(required=1, omitted=wanted.omitted)
        for pair, label in judge(pairs, labels, measure):
            sure = pair.confidence >= 0.9
            n.update(found=1, sure=sure)
            if label:
                n.update(right=1, sure_right=sure, kind=pair.kind == label.kind, omitted_right=label.omitted)
    return {
        "precision": n["right"] / max(n["found"], 1),
        "recall": n["right"] / max(n["required"], 1),
        "f1": 2 * n["right"] / max(n["found"] + n["required"], 1),
        "kind_accuracy": n["kind"] / max(n["right"], 1),
        "omitted_recall": n["omitted_right"] / max(n["omitted"], 1),
        "sure_precision": n["sure_right"] / max(n["sure"], 1),
        **{count: int(n[count]) for count in ("required", "omitted", "found", "sure")},
    }
