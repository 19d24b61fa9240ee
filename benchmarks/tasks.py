"""What each task of the daily DAG costs as a window grows: its own process's CPU seconds and peak memory."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.common import corpus
from benchmarks.pipeline import over_three_days, write
from causal_etl.settings import Settings
from causal_etl.store import connect

DAY = "2012-01-03"
WINDOWS = (("wikinews", 3_136), ("watchers-2016-2025", 20_000), ("watchers-2016-2025", 100_000))
# Measured from a small parent, since a child's peak memory starts at that of the process that forked it.
MEASURE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "used = resource.getrusage(resource.RUSAGE_CHILDREN); print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)"
)


def task(name, variables, **request):
    command = [sys.executable, "-c", MEASURE, sys.executable, "-m", "causal_etl", "task", name]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=variables, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True) as run:
        print(json.dumps({"day": DAY, "kind": "backfill"} | request), file=run.stdin, flush=True)
        result, used = run.stdout.read().splitlines()
    seconds, megabytes = map(float, used.split())
    print(f"  {name}: {seconds:.1f} s, {megabytes:,.0f} MB", flush=True)
    return json.loads(result)


def measure(articles, scratch):
    archive = write(scratch / "archive.jsonl", over_three_days(articles))
    with connect(Settings(home=str(scratch))) as db:
        variables = {name: value for name, value in os.environ.items() if not name.startswith("CAUSAL_ETL_")}
        variables |= {"CAUSAL_ETL_DATABASE_URL": db.settings.database_url, "CAUSAL_ETL_ARCHIVES": str(archive)}
        batches = task("ingest", variables)
        shards = [shard for part in task("split", variables, batches=batches) for shard in part["shards"]]
        task("tokenize_and_extract", variables, shards=shards)
        for name in ("stories", "topics", "link", "load"):
            task(name, variables, days=[DAY])
        task("check", variables, batches=batches)
        sizes = dict(db.table("SELECT relname, pg_total_relation_size(relid) FROM pg_stat_user_tables")[1])
        texts, published = sizes.pop("articles") + sizes.pop("analyses"), sum(sizes.values()) - sizes["staged"]
        pairs = db.value("SELECT sum(json_array_length(payload::json -> 0)) FROM analyses")
        print(f"  {pairs:,} pairs in the window; on disk {(texts / 3 + published) / 1e6:,.0f} MB for each day")


def main(folder):
    for name, count in WINDOWS:
        articles = corpus(folder, name)[:count]
        characters = sum(len(article["body"]) for article in articles)
        print(f"{name}: a window of {len(articles):,} articles, {characters:,} characters")
        with tempfile.TemporaryDirectory() as scratch:
            measure(articles, Path(scratch))


if __name__ == "__main__":
    main(sys.argv[1])
