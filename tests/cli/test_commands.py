"""The commands, run as a user runs them."""

import csv
import io
import json

import pytest
from msgspec.structs import replace

from causal_etl.settings import Settings
from causal_etl.store import connect
from tests.conftest import SAMPLE, run_cli, snapshot


@pytest.fixture(scope="module")
def loaded(new_settings):
    settings = new_settings()
    done = run_cli(settings, "run", SAMPLE)
    assert done.returncode == 0
    assert "60 added" in done.stderr
    assert "Published 3 days" in done.stderr
    assert " → " in done.stdout
    return settings


def ask(settings, *arguments):
    done = run_cli(settings, *arguments, "--format", "json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def write(tmp_path, *lines):
    path = tmp_path / "articles.jsonl"
    path.write_text("".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines))
    return path


def test_demo_prints_long_chains_from_a_database_of_its_own(tmp_path):
    settings = Settings(home=str(tmp_path), database_url="postgresql:///unused?host=/nonexistent")
    done = run_cli(settings, "demo", cwd=tmp_path)
    assert done.returncode == 0
    assert "written sample" in done.stderr
    assert sum(line.count("→") >= 3 for line in done.stdout.splitlines()) >= 3
    assert "地震 → 津波 → 電源の喪失 → 冷却機能の停止 → 避難" in done.stdout


def test_a_second_run_does_no_work(loaded):
    done = run_cli(loaded, "run", SAMPLE)
    assert "60 unchanged" in done.stderr
    assert "Nothing to do" in done.stderr


def test_a_broken_line_is_reported_and_the_rest_kept(cli, db, tmp_path):
    good = {"body": "大雪のため列車が運休した。", "published": "2011-03-11"}
    done = cli("run", write(tmp_path, good, "{broken", good | {"published": "2011-03-12"}))
    assert done.returncode == 1
    assert "articles.jsonl, line 2: " in done.stderr
    assert db.column("SELECT cause_text FROM pairs") == ["大雪", "大雪"]


def test_a_dry_run_lists_the_days_and_changes_nothing(cli, db):
    done = cli("run", SAMPLE, "--dry-run", "--from", "2011-03-12")
    assert [line.split()[0] for line in done.stdout.splitlines()[2:]] == ["2011-03-12", "2011-03-13"]
    assert not any(snapshot(db).values())


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", "--from", "2011-03-13", "--to", "2011-03-11"],
        ["run", "--to", "11/3"],
        ["forget"],
        ["forget", "--source", ""],
        ["why"],
        ["why", "雨", "--meta", "[]"],
        ["alias", "甲"],
    ],
)
def test_wrong_usage_exits_with_2(cli, arguments):
    assert cli(*arguments).returncode == 2


@pytest.mark.parametrize("arguments", [["sql", "SELECT nothing"], ["wrong", "no-such-pair"], ["ingest", "missing.csv"]])
def test_a_failure_exits_with_1_and_no_traceback(cli, arguments):
    done = cli(*arguments)
    assert done.returncode == 1
    assert arguments[1].split()[-1] in done.stderr
    assert "Traceback" not in done.stderr


def test_why_effects_and_paths(loaded):
    assert "地震" in [row["label"] for row in ask(loaded, "why", "津波")]
    assert {row["depth"] for row in ask(loaded, "effects", "津波", "--depth", "2")} == {1, 2}
    assert ask(loaded, "effects", "津波", "--from", "2012-01-01") == []
    assert ask(loaded, "why", "ガソリンが足りなくなった") != []
    assert ask(loaded, "stories", "原子力発電所") == ask(loaded, "stories", "原発") != []
    assert ask(loaded, "paths", "電源を失った", "避難") != []
    assert ask(loaded, "paths", "地震", "避難")[0]["text"].count("→") >= 1


def test_every_step_of_a_chain_has_its_sentence(loaded):
    chains = ask(loaded, "chains", "津波", "--evidence")
    assert chains
    for chain in chains:
        assert "津波" in chain["text"]
        assert len(chain["steps"]) == chain["length"]
        assert all(step["cause_text"] in step["sentence"] and step["source"] for step in chain["steps"])


def test_status_and_topics(loaded):
    assert [(row["day"], row["state"]) for row in ask(loaded, "status", "--to", "2011-03-11")] == [
        ("2011-03-11", "done")
    ]
    assert {row["day"] for row in ask(loaded, "topics", "--from", "2011-03-13")} == {"2011-03-13"}


@pytest.mark.parametrize("query", ["BEGIN; INSERT INTO aliases VALUES ('甲', '乙')", "SELECT '10000-01-01'::date"])
def test_a_query_that_cannot_be_honoured_fails_in_one_line(loaded, query):
    done = run_cli(loaded, "sql", query)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)


def test_piped_output_is_utf8_whatever_the_locale(loaded, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp932")
    assert ask(loaded, "sql", "SELECT '雨😀' AS a, 'NaN'::numeric AS b") == [{"a": "雨😀", "b": None}]


def test_sql_formats(loaded):
    query = "SELECT '=cmd()' AS a, -1.5 AS a, '{雨}'::text[] AS words, '50%' AS share, NULL AS nothing"
    assert ask(loaded, "sql", query) == [{"a": "=cmd()", "a_2": -1.5, "words": ["雨"], "share": "50%", "nothing": None}]
    rows = list(csv.reader(io.StringIO(run_cli(loaded, "sql", query, "--format", "csv").stdout)))
    assert rows[1] == ["'=cmd()", "-1.5", '["雨"]', "50%", ""]


def test_an_articles_terminal_escapes_are_never_printed(cli, tmp_path):
    body = "大雪のため高速道路が通行止めになった。高速道路が通行止めになったため、配達が\x1b[2J遅れた。"
    cli("run", write(tmp_path, {"body": body, "source": "\x1b]0;x\x07", "published": "2011-03-11"}))
    for arguments in ["chains", "--evidence"], ["sql", "SELECT body, source FROM articles"], ["effects", "通行止め"]:
        printed = cli(*arguments).stdout
        assert "配達" in printed
        assert "\x1b" not in printed


def test_alias_and_wrong(loaded):
    assert ask(loaded, "alias", "つなみ", "津波") == [{"alias": "つなみ", "canonical": "津波"}]
    assert ask(loaded, "why", "つなみ") == ask(loaded, "why", "津波")
    assert ask(loaded, "alias", "つなみ", "--remove") == []
    [best] = ask(loaded, "chains", "--evidence", "--limit", "1")
    pair = best["steps"][0]["pair_id"]
    run_cli(loaded, "wrong", pair)
    assert best["id"] not in [chain["id"] for chain in ask(loaded, "chains")]
    run_cli(loaded, "wrong", pair, "--undo")
    assert ask(loaded, "chains")[0]["id"] == best["id"]


def test_db_url_shows_no_password(settings):
    printed = run_cli(replace(settings, database_url="postgresql://me:hunter2@db.example/news"), "db", "url").stdout
    assert "db.example" in printed
    assert "hunter2" not in printed


def test_a_backup_restores_whole_and_never_over_data(loaded, tmp_path):
    backup, fresh = tmp_path / "news.dump", Settings(home=str(tmp_path / "home"), schema=loaded.schema)
    assert run_cli(loaded, "db", "backup", backup).returncode == 0
    assert run_cli(fresh, "db", "restore", backup).returncode == 0
    assert run_cli(fresh, "db", "restore", backup).returncode == 1
    with connect(loaded) as original, connect(fresh) as restored:
        assert snapshot(restored) == snapshot(original)
    assert "Nothing to do" in run_cli(fresh, "run").stderr
