"""Score `same_event` on the test third of the labelled couples, beside Jaccard′.

python -m benchmarks.same_event DATA_FOLDER
"""

import sys
from hashlib import blake2b
from itertools import groupby
from pathlib import Path

from benchmarks.common import read_lines
from causal_etl.linking import same_event


def labelled_couples(folder, test):
    """The third that is set aside, or the two thirds that training may see."""

    def held_out(couple):
        texts = f"{couple['effect']['text']}\n{couple['cause']['text']}"
        return blake2b(texts.encode(), digest_size=8).digest()[0] % 3 == 0

    return [row for row in read_lines(Path(folder) / "labels" / "same-event.jsonl.gz") if held_out(row) == test]


def average_precision(scores, labels):
    total = seen = right = 0
    for _, tied in groupby(sorted(zip(scores, labels, strict=True), reverse=True), key=lambda row: row[0]):
        hits = [label == "same" for _, label in tied]
        seen, right = seen + len(hits), right + sum(hits)
        total += sum(hits) * right / seen
    return total / right


def summary(scores, labels, threshold=0.5):
    joined = [label for score, label in zip(scores, labels, strict=True) if score >= threshold]
    right = joined.count("same")
    return (
        f"{len(labels):4} couples  average precision {average_precision(scores, labels):.2f}  from {threshold}: "
        f"precision {right / len(joined):.2f}  recall {right / labels.count('same'):.2f}  "
        f"opposites joined {joined.count('opposite')}/{labels.count('opposite')}"
    )


def main(folder):
    couples = labelled_couples(folder, test=True)
    news = [couple for couple in couples if couple["effect"]["article"].startswith("jawikinews")]
    for name, part in ("all", couples), ("Wikinews", news), ("Watchers", [c for c in couples if c not in news]):
        labels = [couple["label"] for couple in part]
        scores = [same_event(couple["effect"]["text"], couple["cause"]["text"]) for couple in part]
        print(f"{name:9} same_event {summary(scores, labels)}")
        print(f"{name:9} Jaccard′   {summary([couple['jaccard_prime'] for couple in part], labels, 0.7)}")


if __name__ == "__main__":
    main(sys.argv[1])
