"""The tasks' work, in the daily DAG's order but with no Airflow."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, timedelta
from email.utils import format_datetime

import msgspec
import pytest
from msgspec.structs import replace

from causal_etl.errors import CausalEtlError, SettingsError
from causal_etl.ingest import read_articles
from causal_etl.pipeline import archives, tasks
from causal_etl.pipeline.check import CheckFailed
from causal_etl.pipeline.ingest import ingest
from causal_etl.records import TOKYO
from causal_etl.settings import Feed
from causal_etl.store import connect
from tests.conftest import article, ingest_and_run, snapshot
from tests.ingest.web import Site, item, page, rss, sitemap

SNOW = "大雪のため、列車が運休した。"
CROWD = "列車の運休により、駅が混雑した。"
TODAY = datetime.now(TOKYO).date()


class Run:
    """A DAG run. Requests and results go through JSON, as they do through XCom."""

    def __init__(self, settings, day, kind="backfill", **request):
        self.settings, self.log = settings, []
        self.request = {"day": str(day), "kind": kind, **request}

    def task(self, name, **arguments):
        with connect(self.settings) as db:
            result = tasks.TASKS[name](db, msgspec.convert(self.request | arguments, tasks.Request), self.log.append)
        return json.loads(msgspec.json.encode(result))

    def all(self):
        """Gives the days published."""
        batches, published = self.task("ingest"), []
        for shards in self.task("split", batches=batches):
            self.task("tokenize_and_extract", **shards)
        for days in batches:
            for stage in ("stories", "topics", "link"):
                self.task(stage, days=days)
            published += self.task("load", days=days)["days"]
        self.task("check", batches=batches)
        return published

    @property
    def warnings(self):
        return [line for line in self.log if line.startswith("Warning:")]


def write(path, *dated_bodies):
    records = ({"published": str(day), "body": body} for day, body in dated_bodies)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


@pytest.fixture
def archived(settings, tmp_path):
    write(tmp_path / "march.jsonl", *((f"2011-03-{day:02}", f"{day}日、{SNOW}{CROWD}") for day in range(7, 15)))
    return replace(settings, archives=(str(tmp_path),))


@pytest.fixture
def site():
    with Site() as site:
        yield site


def test_a_backfill_publishes_its_day_alone_with_the_rows_of_run(archived, db, new_settings):
    assert Run(archived, "2011-03-11").all() == ["2011-03-11"]
    with connect(new_settings()) as reference:
        day = date(2011, 3, 11)
        ingest_and_run(reference, read_articles(archived.archives), from_day=day, to_day=day)
        assert snapshot(db) == snapshot(reference)
    assert db.value("SELECT count(*) FROM pairs") > 0
    assert db.value("SELECT count(*) FROM analyses") == 3
    stages = {"ingest", "extract", "stories", "topics", "link", "load"}
    assert set(db.column("SELECT stage FROM stage_runs WHERE day = '2011-03-11'")) == stages


def test_an_archive_is_read_again_only_when_it_changes(archived, tmp_path, monkeypatch):
    read = []
    monkeypatch.setattr(archives, "read_articles", lambda files: read.extend(files) or read_articles(files))
    write(tmp_path / "more.jsonl", ("2011-03-11", SNOW))
    for day in ("2011-03-11", "2011-03-12"):
        Run(archived, day).task("ingest")
    write(tmp_path / "more.jsonl", ("2011-03-11", SNOW), ("2011-03-11", CROWD))
    Run(archived, "2011-03-13").task("ingest")
    assert read == [str(tmp_path / name) for name in ("march.jsonl", "more.jsonl", "more.jsonl")]


def test_a_damaged_archive_warns_on_every_run_and_a_bad_row_once(archived, tmp_path):
    (tmp_path / "cut.jsonl.gz").write_bytes(b"\x1f\x8b\x08")
    write(tmp_path / "rows.jsonl", ("2011-03-11", SNOW), ("someday", CROWD))
    first, second = Run(archived, "2011-03-11"), Run(archived, "2011-03-12")
    assert first.all() and second.all()
    assert [("cut.jsonl.gz" in line, "rows.jsonl" in line) for line in first.warnings] == [(True, False), (False, True)]
    assert second.warnings == first.warnings[:1]


def test_a_missing_archive_is_an_error_and_not_an_empty_day(settings):
    with pytest.raises(SettingsError, match="/no/such/folder is not on this worker"):
        Run(replace(settings, archives=("/no/such/folder",)), "2011-03-11").all()


def test_a_scheduled_run_does_an_archives_recent_days_but_leaves_old_ones(archived, tmp_path):
    recent = [TODAY - timedelta(back) for back in (9, 1)]
    write(tmp_path / "new.jsonl", *((day, SNOW) for day in recent))
    run = Run(archived, recent[-1], "latest")
    assert run.all() == list(map(str, recent))
    assert "8 days of the archives, 2011-03-07 to 2011-03-14, wait for a backfill." in run.log


def test_a_scheduled_run_picks_up_late_articles(archived, db):
    for day in ("2011-03-10", "2011-03-11", "2011-03-14"):
        Run(archived, day).all()
    ingest(db, [article("late", SNOW, "2011-03-10"), article("lone", SNOW, "2005-01-01")])
    assert Run(archived, "2011-03-14", "named").all() == []
    assert Run(archived, TODAY, "latest").all() == ["2005-01-01", "2011-03-10", "2011-03-11"]


def test_an_outdated_day_is_redone_only_by_a_run_that_names_it(archived):
    Run(archived, "2011-03-11").all()
    changed = replace(archived, chains_per_day=7)
    assert Run(changed, TODAY, "latest").all() == []
    assert Run(changed, "2011-03-11", "named").all() == ["2011-03-11"]
    assert Run(changed, "2011-03-11", "named").all() == []
    assert Run(changed, "2011-03-11", "named", rebuild=True).all() == ["2011-03-11"]


def test_parallel_runs_share_large_days_out_and_analyse_each_text_once(settings, db):
    days = ["2011-03-11", "2011-03-12", "2011-03-13"]
    ingest(db, [article(f"{day} {n}", f"{day}の{n}便。{SNOW}", day) for day in days for n in range(30)])
    runs = [Run(settings, day, shard_size=10) for day in days]
    work = [(run, shards) for run in runs for shards in run.task("split", batches=run.task("ingest"))]
    assert list(Counter(run for run, _ in work).values()) == [3, 6, 9]
    work.sort(key=lambda each: each[1]["shards"])  # so that the runs reach a shard together
    with ThreadPoolExecutor(3) as pool:
        done = list(pool.map(lambda each: each[0].task("tokenize_and_extract", **each[1])["texts"], work))
    assert sum(done) == db.value("SELECT count(*) FROM analyses") == 90


def test_years_of_stale_days_stay_within_what_airflow_can_map(settings, db):
    ingest(db, [article(str(n), f"{n}。", date(2005, 1, 1) + timedelta(n)) for n in range(1100)])
    run = Run(settings, TODAY, "latest", shard_size=1)
    batches = run.task("ingest")
    assert sum(map(len, batches)) == 1100
    assert max(len(batches), len(run.task("split", batches=batches))) <= 1024


def test_load_fails_for_a_retry_when_a_past_day_is_overtaken_but_not_when_today_is(settings, db, monkeypatch):
    load = tasks.load

    def overtake(window):
        ingest(db, [article(f"late {window.day}", CROWD, window.day)])
        return load(window)

    ingest(db, [article("past", SNOW), article("today", SNOW, TODAY)])
    monkeypatch.setattr(tasks, "load", overtake)
    with pytest.raises(CausalEtlError, match="2011-03-11 changed while it was loaded"):
        Run(settings, "2011-03-11").all()
    today = Run(settings, TODAY, "named")
    assert today.all() == []
    assert today.warnings == [f"Warning: {TODAY} is stale: articles came after it was loaded."]


def test_a_backfill_takes_its_window_from_a_sitemap(settings, db, site):
    days = [f"2011-03-{day:02}" for day in (8, 9, 11, 12)]
    site.routes["/map"] = sitemap({f"{site.url}/{day}": f"<lastmod>{day}</lastmod>" for day in days})
    site.routes |= {f"/{day}": page(published=f"{day}T12:00:00+09:00") for day in days}
    settings = replace(settings, feeds=(Feed(site.url + "/map"),), crawl_delay=0)
    assert Run(settings, "2011-03-11").all() == ["2011-03-11"]
    assert db.column("SELECT day::text FROM articles ORDER BY 1") == ["2011-03-09", "2011-03-11"]
    assert Run(replace(settings, feeds=()), TODAY, "latest").all() == []


def test_a_dead_feed_warns_and_its_key_is_in_no_log_or_result(settings, site):
    run = Run(replace(settings, feeds=(Feed(site.url + "/gone?key=hunter2"),), crawl_delay=0), TODAY)
    [host] = run.task("list_hosts")
    assert run.task("crawl", **host)["failed feeds"] == 1
    assert "404" in run.warnings[0]
    assert "hunter2" not in str([host, run.log])


def test_check_fails_on_a_broken_invariant(archived, db):
    Run(archived, "2011-03-11").all()
    db.execute("UPDATE pairs SET cause_start = cause_start + 1")
    with pytest.raises(CheckFailed, match="2011-03-11: spans differ"):
        Run(archived, "2011-03-11").all()
    assert Run(archived, "2011-03-11", rebuild=True).all() == ["2011-03-11"]


def test_check_warns_on_an_empty_day_and_on_collapsed_topics(archived, db):
    empty, collapsed = Run(archived, "2011-04-01"), Run(archived, "2011-03-11")
    assert empty.all() == []
    assert empty.warnings == ["Warning: 2011-04-01 has no articles."]
    collapsed.all()
    assert collapsed.warnings == []
    db.execute("INSERT INTO topics VALUES ('2011-03-11', 0, 1, '{雪}', 0)")
    collapsed.task("check")
    assert collapsed.warnings == ["Warning: the topics of 2011-03-11 have collapsed into one."]


def test_check_warns_on_one_quiet_feed_and_fails_on_all_but_not_in_a_backfill(settings, site):
    now = format_datetime(datetime.now(TOKYO))
    site.routes |= {"/old": rss(item(site.url + "/a")), "/new": rss(item(site.url + "/a", when=now)), "/a": page()}
    old, new = Feed(site.url + "/old"), Feed(site.url + "/new")
    one = Run(replace(settings, feeds=(old, new), crawl_delay=0), TODAY, "latest")
    one.all()
    assert [line for line in one.warnings if "feed" in line] == [
        f"Warning: the feed {old.url} has had nothing new for 72 hours."
    ]
    only_old = replace(settings, feeds=(old,), crawl_delay=0)
    with pytest.raises(CheckFailed, match="Every feed has gone quiet"):
        Run(only_old, TODAY, "latest").all()
    assert Run(only_old, "2011-04-01").all() == []
