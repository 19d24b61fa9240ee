"""The CPU time of `causal-etl extract`, against bare MeCab over the same sentences.

python -m benchmarks.extract_speed DATA_FOLDER
"""

import subprocess
import sys
from pathlib import Path

from benchmarks.common import corpus, mecab_floor, timed

TARGET = 4.0


def main(folder):
    articles, path = corpus(folder, "livedoor"), Path(folder) / "data" / "livedoor.jsonl.gz"
    print(
        f"{len(articles):,} articles, {sum(len(each['title']) + len(each['body']) for each in articles):,} characters"
    )
    for method in ("learned", "markers"):
        before = mecab_floor(articles)
        with timed() as took:
            command = [sys.executable, "-m", "causal_etl", "extract", path, "--method", method]
            pairs = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.count(b"\n")
        floor = (before + mecab_floor(articles)) / 2
        print(
            f"{method}: {pairs:,} pairs, {took.cpu:.1f} s of CPU in {took.wall:.1f} s; "
            f"MeCab {floor:.1f} s; ratio {took.cpu / floor:.2f} (target {TARGET})"
        )


if __name__ == "__main__":
    main(sys.argv[1])
