"""How soon a search shows in Chromium, and how large a report is, with ten years of Economy Watchers comments.

python -m benchmarks.explorer DATA_FOLDER [--home FOLDER]
"""

import argparse
import os
import shutil
import threading
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil
from playwright.sync_api import sync_playwright

import causal_etl
from benchmarks.common import timed
from causal_etl.pipeline.workers import cores
from causal_etl.report.offline import write_report
from causal_etl.report.server import Server
from causal_etl.settings import Settings
from causal_etl.store import answers, connect

# The commonest causes and effects, a rare one, a whole clause, and one that is not there.
PHRASES = "コロナ 売上 来客数 客 物価 人手不足 円安 キャンセル 台風 花粉 来客数が減っている 該当なしの語".split()
ROUNDS = 5
SEARCH = """async (phrase) => {
  const started = performance.now();
  document.querySelector("#search").q.value = phrase;
  document.querySelector("#search").requestSubmit();
  do await new Promise(requestAnimationFrame); while (document.querySelector("main").ariaBusy === "true");
  if (document.querySelector("[role=alert]")) throw new Error(document.querySelector("[role=alert]").textContent);
  return (performance.now() - started) / 1000;
}"""


def searches(db):
    """Seconds from submitting the phrase to the drawn graph, over all days, beside the two SQL calls alone."""
    with Server(db.settings, 0) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        with timed() as opening:
            page.goto(server.url)
            page.wait_for_selector("main[aria-busy=false]")
        print(f"first page {opening.wall:.2f} s")
        rounds = [[(*search(db, page, phrase), bare_sql(db, phrase)) for phrase in PHRASES] for _ in range(ROUNDS)]
        server.shutdown()
    print(f"medians of {ROUNDS}, at a load average of {os.getloadavg()[0]:.1f}\nshown    CPU    SQL  phrase")
    for phrase, times in zip(PHRASES, zip(*rounds, strict=True), strict=True):
        print(*(f"{median(column):5.2f}" for column in zip(*times, strict=True)), phrase, sep="  ")


def search(db, page, phrase):
    """Wall seconds, and the CPU seconds of the server, the browser and Postgres, which other work hardly changes."""
    postgres = psutil.Process(db.raw.get_backend_pid()).parent()

    def cpu():
        used = 0
        for process in {each for top in (psutil.Process(), postgres) for each in (top, *top.children(recursive=True))}:
            with suppress(psutil.NoSuchProcess):
                used += sum(process.cpu_times()[:4])
        return used

    before = cpu()
    wall = page.evaluate(SEARCH, phrase)
    return wall, cpu() - before


def bare_sql(db, phrase):
    with timed() as took:
        for question in ("causes_of", "effects_of"):
            answers.walk(db, question, phrase, 2, answers.Filters(), 8)
    return took.wall


def reports(db, path):
    busiest = db.value("SELECT day FROM days ORDER BY pairs DESC, day LIMIT 1")
    for name, days in {"the busiest three days": (busiest - timedelta(2), busiest), "all days": ()}.items():
        with timed() as took:
            held = write_report(db, path, *days)["held"]
        size = path.stat().st_size / 1e6
        print(f"report of {name}: {size:.2f} MB, {took.wall:.1f} s, {held['edges']:,} of {held['all_edges']:,} edges")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--home", help="Keep the database here, or use the one that is here already.")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch, connect(Settings(home=(home := arguments.home or scratch))) as db:
        if not db.value("SELECT count(*) FROM days"):
            with causal_etl.connect(home=home, database_url=db.settings.database_url) as client:
                client.ingest(arguments.folder / "data" / "watchers-2016-2025.jsonl.gz")
                client.run(workers=cores())
        print("{:,} articles, {:,} pairs".format(*db.table("SELECT sum(articles), sum(pairs) FROM days")[1][0]))
        searches(db)
        reports(db, Path(scratch) / "report.html")


if __name__ == "__main__":
    main()
