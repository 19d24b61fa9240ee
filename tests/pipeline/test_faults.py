"""Each fault is followed by a plain run, and must end with the rows of an undisturbed one."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from causal_etl.settings import Settings
from causal_etl.store import connect
from tests.conftest import SAMPLE, environment, ingest_and_run, run_cli, sample_articles, snapshot

pytestmark = pytest.mark.slow

# Where each stage writes, and which of its rows tell the stage.
STAGES = {
    "ingest": ("articles", "true"),
    "extract": ("analyses", "true"),
    "stories": ("staged", "NEW.stage = 'stories'"),
    "topics": ("staged", "NEW.stage = 'topics'"),
    "link": ("staged", "NEW.stage = 'link'"),
    "load": ("links", "true"),
}


@pytest.fixture(scope="module")
def expected(new_settings):
    with connect(new_settings()) as db:
        ingest_and_run(db, sample_articles())
        return snapshot(db)


def start(settings, *arguments):
    command = [sys.executable, "-m", "causal_etl", *map(str, arguments)]
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    return subprocess.Popen(command, env=environment(settings), **options)


def until(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


@contextmanager
def caught_in(db, settings, stage, *arguments):
    """Start a run, and hold it in the middle of this stage's write. Gives the process and its backend's pid."""
    table, condition = STAGES[stage]
    db.execute(f"""
        CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql
        AS $$ BEGIN PERFORM pg_advisory_xact_lock_shared(hashtext(current_schema())); RETURN NEW; END $$;
        CREATE TRIGGER hold BEFORE INSERT ON {table} FOR EACH ROW WHEN ({condition}) EXECUTE FUNCTION hold();
        SELECT pg_advisory_lock(hashtext(current_schema()))
    """)
    with start(settings, "run", *(arguments or [SAMPLE])) as process:
        try:
            waiting = "SELECT pid FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))"
            backend = until(lambda: db.value(waiting) or process.poll() is not None)
            assert process.returncode is None, process.stderr.read()
            yield process, backend
        except BaseException:
            process.kill()
            raise
        finally:
            if not db.raw.closed:
                db.execute("SELECT pg_advisory_unlock_all()")


def fails_in_one_line(process, cause):
    errors = process.communicate(timeout=120)[1]
    assert process.returncode == 1
    assert cause in errors.splitlines()[-1]
    assert "Traceback" not in errors


def recovers(settings, expected):
    assert run_cli(settings, "run", SAMPLE).returncode == 0
    with connect(settings) as db:
        assert snapshot(db) == expected
        assert db.value("SELECT count(*) FROM staged") == 0


@pytest.mark.parametrize("stage", STAGES)
def test_kill_9(db, settings, expected, stage):
    with caught_in(db, settings, stage) as (process, _):
        process.kill()
    recovers(settings, expected)


@pytest.mark.parametrize("stage", ["ingest", "load"])
def test_ctrl_c_ends_a_run_that_is_waiting_on_postgres(db, settings, expected, stage):
    with caught_in(db, settings, stage) as (process, _):
        os.killpg(process.pid, signal.SIGINT)
        if stage == "load":  # a COPY is left to finish
            db.execute("SELECT pg_advisory_unlock_all()")
        fails_in_one_line(process, "Aborted")
    assert db.value("SELECT count(*) FROM pairs") == 0
    recovers(settings, expected)


def test_a_dropped_connection(db, settings, expected):
    with caught_in(db, settings, "load") as (process, backend):
        db.execute("SELECT pg_terminate_backend(%s)", [backend])
        fails_in_one_line(process, "connection")
    recovers(settings, expected)


def test_kill_9_of_postgres_in_mid_load(tmp_path, expected):
    settings = Settings(home=str(tmp_path))
    with connect(settings) as db, caught_in(db, settings, "load") as (process, backend):
        postmaster = int((tmp_path / "postgres" / "postmaster.pid").read_text().split()[0])
        for pid in postmaster, backend:
            os.kill(pid, signal.SIGKILL)
        db.raw.close()
        fails_in_one_line(process, "connection")
    recovers(settings, expected)


@pytest.fixture
def small_disk(tmp_path):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", tmp_path], capture_output=True).returncode:
        pytest.skip("needs the right to mount a small file system")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_a_full_disk(small_disk, expected):
    settings = Settings(home=str(small_disk))
    assert run_cli(settings, "ingest", SAMPLE).returncode == 0
    ballast = small_disk / "ballast"
    ballast.write_bytes(bytes(shutil.disk_usage(small_disk).free - 1_300_000))
    with start(settings, "run") as process:
        fails_in_one_line(process, "No space left")
    ballast.unlink()
    recovers(settings, expected)


@pytest.mark.parametrize(
    "ranges", [[[], []], [["--to", "2011-03-12"], ["--from", "2011-03-12"]]], ids=["same days", "overlapping"]
)
def test_two_runs_at_once(db, settings, expected, ranges):
    processes = [start(settings, "run", SAMPLE, *days) for days in ranges]
    for process in processes:
        errors = process.communicate(timeout=120)[1]
        assert process.returncode == 0, errors
    assert snapshot(db) == expected


def test_a_reader_sees_the_whole_old_day_while_the_new_one_loads(db, settings, expected):
    ingest_and_run(db, sample_articles()[:-1])
    old = snapshot(db)
    with caught_in(db, settings, "load") as (process, _):
        assert snapshot(db) | {"articles": None} == old | {"articles": None}
        db.execute("SELECT pg_advisory_unlock_all()")
        process.communicate(timeout=120)
    assert snapshot(db) == expected != old


HOSTILE = {
    "5 MB": ["雨が降った。" * 280_000],
    "one cue": ["雨のため" * 50_000],
    "one sentence": ["大雪のため列車が運休した。" * 50_000],
    "brackets": ["「" * 10_000 + "雨のため中止した。" + "」" * 10_000],
    "copies": ["砂嵐のため視界が悪化した。視界が悪化したため競走が延期された。"] * 10_000,
}


@pytest.mark.parametrize("name", HOSTILE)
def test_a_hostile_article_does_not_stop_its_day(db, settings, expected, tmp_path, name):
    path = tmp_path / "hostile.jsonl"
    records = ({"id": f"h{n}", "body": body, "published": "2011-03-11"} for n, body in enumerate(HOSTILE[name]))
    path.write_text("\n".join(map(json.dumps, records)))
    done = run_cli(
        settings, "run", SAMPLE, path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
    )
    assert "Published 3 days" in done.stderr
    assert done.returncode == db.value("SELECT count(*) FROM refused")
    assert set(expected["pairs"]) <= set(snapshot(db)["pairs"])
