"""The public text and the labels that the shipped extractor is made from, and the split of them."""

from hashlib import sha256
from pathlib import Path

import msgspec

from benchmarks.common import corpus, read_lines
from causal_etl.extraction.labels import Labelled
from causal_etl.records import Article

LABELS = Path(__file__).parents[1] / "labels" / "pairs"
CORPORA = {"wikinews": ["wikinews"], "watchers": ["watchers-2011", "watchers-2016-2025"], "recalls": ["recalls"]}
TEST_SHARE = {"wikinews": 2, "watchers": 2, "recalls": 8}


def articles(folder, name):
    """A corpus by id. The model-written one lies beside its labels."""
    if name == "written":
        rows = read_lines(LABELS / "written-articles.jsonl")
    else:
        rows = [row for file in CORPORA[name] for row in corpus(folder, file)]
    return {row["id"]: Article(row["id"], row["body"], row.get("title") or "") for row in rows}


def own_labels(name):
    return read_lines(LABELS / f"{name}.jsonl")


def with_articles(folder, name, rows):
    texts = articles(folder, name)
    return [(texts[row["id"]], msgspec.convert(row, Labelled)) for row in rows]


def reference_labels(folder, name, *, test):
    """The test part of the data folder's labels, on which nothing is trained or tuned, or the rest of them."""
    rows = read_lines(Path(folder) / "labels" / f"{name}.jsonl.gz")
    return [row for row in rows if (sha256(row["id"].encode()).digest()[0] % TEST_SHARE[name] == 0) == test]


def without_test_part(folder, name):
    held = {row["id"] for row in reference_labels(folder, name, test=True)}
    return {key: article for key, article in articles(folder, name).items() if key not in held}
