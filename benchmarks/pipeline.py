"""`causal-etl run` and the questions, through the command line, as ratios from one run.

Name the parts to run after the data folder, or none for all: heavy, thin, scale, load.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.common import corpus, mecab_floor, timed
from causal_etl.settings import Settings
from causal_etl.store import connect

QUESTIONS = (
    "causes_of('キャンセル')",
    "causes_of('来客数の減少', 2)",
    "effects_of('新型コロナ')",
    "effects_of('値上げ', 3)",
    "paths_between('円安', '買い控え')",
    "top_chains LIMIT 20",
    "rising_causes LIMIT 20",
)


def command(home, *arguments):
    """Wall seconds, and the peak memory in MB of the command with its workers."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("CAUSAL_ETL_")} | {
        "CAUSAL_ETL_HOME": str(home)
    }
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    peak = 0
    with timed() as took:
        process = subprocess.Popen([sys.executable, "-m", "causal_etl", *map(str, arguments)], env=environment, **quiet)
        while True:
            try:
                process.wait(0.25)
                break
            except subprocess.TimeoutExpired:
                peak = max(peak, megabytes(process.pid))
    assert process.returncode == 0, arguments
    return took.wall, peak


def megabytes(pid):
    """Proportional set size of a process and all below it, the embedded server included."""
    try:
        lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
        children = [
            child for task in Path(f"/proc/{pid}/task").iterdir() for child in (task / "children").read_text().split()
        ]
    except OSError:
        return 0
    return sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1024 + sum(map(megabytes, children))


def write(path, articles):
    path.write_text("".join(json.dumps(article) + "\n" for article in articles))
    return path


def over_three_days(articles):
    return [article | {"published": f"2012-01-0{1 + number % 3}"} for number, article in enumerate(articles)]


def heavy(folder, scratch):
    articles = corpus(folder, "livedoor")
    floor = mecab_floor(articles)
    tenth, _ = command(scratch / "tenth", "run", write(scratch / "tenth.jsonl", over_three_days(articles[::10])))
    whole, peak = command(scratch / "heavy", "run", write(scratch / "heavy.jsonl", over_three_days(articles)))
    print(f"heavy window: {whole:.1f} s = {whole / floor:.1f} floors of {floor:.1f} s, {peak:.0f} MB")
    print(f"ten times the articles in one window: {whole / tenth:.1f} times the time")


def thin(folder, scratch):
    floor = mecab_floor(corpus(folder, "wikinews"))
    took, peak = command(scratch / "thin", "run", Path(folder) / "data" / "wikinews.jsonl.gz")
    print(f"thin backfill: {took:.1f} s = {took / floor:.1f} floors of {floor:.1f} s, {peak:.0f} MB")


def scale(folder, scratch):
    data, full = Path(folder) / "data", scratch / "full"
    year, year_peak = command(scratch / "year", "run", data / "watchers-2011.jsonl.gz")
    decade, decade_peak = command(full, "run", data / "watchers-2016-2025.jsonl.gz")
    print(f"ten times the days: {year:.1f} s, {decade:.1f} s = {decade / year:.1f} times")
    print(f"their memory: {year_peak:.0f} MB, {decade_peak:.0f} MB")

    day = write(scratch / "day.jsonl", [a for a in corpus(folder, "watchers-2011") if a["published"] == "2011-03-25"])
    command(scratch / "empty", "db", "migrate")
    (on_empty, _), (on_full, _) = command(scratch / "empty", "run", day), command(full, "run", day)
    print(f"one more day: {on_empty:.1f} s when empty, {on_full:.1f} s when full = {on_full / on_empty:.2f} times")

    for arguments in ["run"], ["why", "キャンセル"], ["chains"], ["stories"], ["status"], ["--help"]:
        print(f"causal-etl {' '.join(arguments)}: {median(command(full, *arguments)[0] for _ in range(3)):.2f} s")
    with connect(Settings(home=str(full))) as db:
        for question in QUESTIONS:
            print(f"{question}: {median(seconds(db.rows, f'SELECT * FROM {question}') for _ in range(3)):.2f} s")


def seconds(function, *arguments):
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


def load(folder, scratch):
    command(scratch / "load", "run", Path(folder) / "data" / "watchers-2011.jsonl.gz")
    with connect(Settings(home=str(scratch / "load"))) as db:
        rows = db.rows("DELETE FROM pairs RETURNING *")
        insert = f"INSERT INTO pairs VALUES ({', '.join(['%s'] * len(rows[0]))})"
        with db.rehearsal(), db.raw.cursor() as cursor:
            by_row = seconds(cursor.executemany, insert, [list(row.values()) for row in rows])
        by_copy = seconds(db.copy, "pairs", rows)
    print(f"{len(rows):,} pairs: COPY {by_copy:.2f} s, row-by-row INSERT {by_row:.2f} s = {by_row / by_copy:.1f} times")


def main(folder, *names):
    for part in heavy, thin, scale, load:
        if not names or part.__name__ in names:
            with tempfile.TemporaryDirectory() as scratch:
                part(folder, Path(scratch))


if __name__ == "__main__":
    main(*sys.argv[1:])
