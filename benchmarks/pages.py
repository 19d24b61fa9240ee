"""Feeds and pages saved from real sites, against their expected items, titles, times and bodies."""

import re
import sys
from datetime import datetime
from difflib import SequenceMatcher
from pathlib import Path

from benchmarks.common import read_lines, timed
from causal_etl.ingest import read_articles
from causal_etl.ingest.pages import read_page
from causal_etl.records import Article

# One expected body holds its furigana, which we drop on purpose. Recall is given with and without it.
FURIGANA = re.compile(r"(?<=[一-龥])（[ぁ-んァ-ヶー]+）")

# The rules were written with these pages in view. Taking their hints away shows how much rests on the hints.
DISGUISES = {
    "without classes and ids": re.compile(rb"""\s(class|id|itemprop)=("[^"]*"|'[^']*')"""),
    "without metadata": re.compile(rb"<meta (?![^>]*charset)[^>]*>|application/ld\+json"),
}


def overlap(found, expected):
    """Precision and recall over characters in order, leaving out white space."""
    found, expected = "".join(found.split()), "".join(expected.split())
    common = sum(block.size for block in SequenceMatcher(None, found, expected, autojunk=False).get_matching_blocks())
    return common / max(len(found), 1), common / len(expected)


def main(folder):
    web = Path(folder) / "web"
    for case in read_lines(web / "index.jsonl"):
        path = str(web / case["file"])
        articles = [item for item in read_articles([path], dated="items" in case) if isinstance(item, Article)]
        if "items" in case:
            print(f"{case['file']:42} {len({article.id for article in articles})} of {case['items']} items")
            continue
        with timed() as took:
            for _ in range(20):
                [page] = read_articles([path], dated=False)
        report = f"{case['file']:42} {took.cpu * 50:4.1f} ms  partial {page.partial!s:5}"
        if "body" in case:
            precision, recall = overlap(page.body, case["body"])
            report += (
                f"  title {page.title == case['title']}"
                f"  time {page.published_at == datetime.fromisoformat(case['published'])}"
                f"  precision {precision:.3f}  recall {recall:.3f}"
                f" ({overlap(page.body, FURIGANA.sub('', case['body']))[1]:.3f} without furigana)"
            )
        print(report)
        if "body" in case:
            for name, pattern in DISGUISES.items():
                disguised = read_page(pattern.sub(b"", Path(path).read_bytes()))
                precision, recall = overlap(disguised.body, case["body"])
                same = f"title {disguised.title == page.title}  time {disguised.published == page.published_at}"
                print(f"{'    ' + name:64} {same}  precision {precision:.3f}  recall {recall:.3f}")


if __name__ == "__main__":
    main(sys.argv[1])
