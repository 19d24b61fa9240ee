"""The peak memory of `causal-etl ingest` on a large archive: python -m benchmarks.ingest DATA_FOLDER [GIGABYTES]."""

import json
import os
import subprocess
import sys
import tempfile
from datetime import date, timedelta
from itertools import cycle
from pathlib import Path

from benchmarks.common import corpus, timed
from causal_etl.settings import Settings
from causal_etl.store import connect

# A child's peak counts its parent's memory at the fork, so a small process in between starts the command.
MEASURE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def write_archive(path, articles, size):
    """The articles over and over, each with an id and a text of its own, a thousand to a day."""
    with path.open("wb") as file:
        for number, article in enumerate(cycle(articles)):
            if file.tell() >= size:
                break
            day = date(2011, 1, 1) + timedelta(number // 1000)
            own = {"id": str(number), "body": f"{article['body']}{number}", "published": str(day)}
            file.write(json.dumps(article | own, ensure_ascii=False).encode() + b"\n")
    return number


def main(folder, gigabytes=1):
    with tempfile.TemporaryDirectory() as home, connect(Settings(home=home)) as db:
        archive = Path(home, "archive.jsonl")
        count = write_archive(archive, corpus(folder, "livedoor"), float(gigabytes) * 1e9)
        command = [sys.executable, "-c", MEASURE, sys.executable, "-m", "causal_etl", "ingest", archive]
        variables = {"CAUSAL_ETL_DATABASE_URL": db.settings.database_url, "CAUSAL_ETL_SCHEMA": db.settings.schema}
        with timed() as took:
            peak = int(subprocess.check_output(command, env=os.environ | variables))
        assert db.value("SELECT count(*) FROM articles") == count
        megabytes = peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
        print(f"{archive.stat().st_size / 1e9:.2f} GB, {count:,} articles: peak {megabytes:.0f} MB")
        print(f"{took.wall:.0f} s of wall time; {took.cpu:.0f} s of CPU time, not counting Postgres")


if __name__ == "__main__":
    main(*sys.argv[1:])
