"""Which of the links in the chain paper's tables 2 and 5 each method finds, with each sentence as an article.

python -m benchmarks.chain_paper DATA_FOLDER

A table alone is too small for a topic model, so table 5 is run again among the bundled sample's articles.
"""

import re
import sys
from datetime import date
from pathlib import Path

from benchmarks.common import read_lines
from benchmarks.links import analysed, claims_and_topics
from causal_etl.linking import find_links
from causal_etl.settings import Settings

DAY = date(2011, 3, 13)
SAMPLE = Path(__file__).parent.parent / "examples" / "sample.jsonl"
REPORTED = {2: ["1→3", "2→3", "3→4", "1→2"], 5: ["1→2", "3→2", "3→4", "5→4", "5→6"]}
REQUIRED = {"1→3", "2→3", "3→4"}


def table(paper, number):
    """Its sentences, without the underlines and the spaces that the transcription added."""
    rows = re.search(rf"^表 {number}:.*\n\n((?:\d\t.*\n)+)", paper, re.MULTILINE)[1].splitlines()
    return [{"id": row[0], "source": "paper", "body": re.sub(r"</?u>|\s", "", row[2:])} for row in rows]


def found_links(rows, method):
    settings = Settings(method=method)
    rows = [{"id": f"other-{place}", **row, "published": str(DAY)} for place, row in enumerate(rows)]
    claims, topics = claims_and_topics(list(analysed(rows, settings)), DAY, settings)
    articles = {claim.id: claim.article_id for claim in claims}
    links = sorted(find_links(claims, topics, settings), key=lambda link: link.score)
    return {f"{articles[link.from_pair]}→{articles[link.to_pair]}": link for link in links}


def main(folder):
    paper = (Path(folder) / "papers" / "chain-paper.txt").read_text(encoding="utf-8")
    runs = [(2, "alone", []), (5, "alone", []), (5, "among the sample", read_lines(SAMPLE))]
    for method in "markers", "learned":
        for number, setting, others in runs:
            links = found_links(table(paper, number) + others, method)
            verdicts = [
                f"{step} by {links[step].basis} ({links[step].jaccard_prime:.2f})" if step in links else f"{step} no"
                for step in REPORTED[number]
            ]
            print(f"{method}, table {number} {setting}: {', '.join(verdicts)}")
    return not found_links(table(paper, 2), "markers").keys() >= REQUIRED


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
