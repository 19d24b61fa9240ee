"""The report's size, and the exports."""

import csv
import io
import json
import os
import re
import subprocess
import sys
from datetime import date

import networkx
import pandas as pd
import pytest

from causal_etl.errors import CausalEtlError
from causal_etl.records import Event
from causal_etl.report import offline, page
from causal_etl.report.exports import export
from causal_etl.report.files import replacing
from causal_etl.store.answers import Filters
from tests.conftest import environment, run_cli
from tests.report.news import FORMULA, News

ROWS = {"pairs": 11, "edges": 8, "links": 3, "chains": 4}
READERS = {
    "csv": lambda data: pd.read_csv(data, encoding="utf-8-sig"),
    "jsonl": lambda data: pd.read_json(data, lines=True),
    "parquet": pd.read_parquet,
}


def exported(news, name, form, **filters):
    export(news.db, name, form, stream := io.BytesIO(), Filters(**filters))
    return io.BytesIO(stream.getvalue())


def held_in(path):
    return json.loads(re.search('id="held">(.*?)</script>', path.read_text(encoding="utf-8"))[1])


@pytest.mark.parametrize("name", ROWS)
def test_every_form_holds_the_same_table(news, name):
    frames = [read(exported(news, name, form)) for form, read in READERS.items()]
    assert {(len(frame), tuple(frame.columns)) for frame in frames} == {(ROWS[name], tuple(frames[0].columns))}
    assert all("列車" in frame.to_string() for frame in frames)
    for form in ("csv", "parquet"):
        nothing = READERS[form](exported(news, name, form, from_day=date(2020, 1, 1)))
        assert (len(nothing), list(nothing.columns)) == (0, list(frames[0].columns))


def test_csv_opens_in_excel_and_runs_no_formula(news):
    data = exported(news, "pairs", "csv").read()
    assert data.startswith(b"\xef\xbb\xbfid,")
    assert data.count(b"\xef\xbb\xbf") == 1
    rows = {row["article_id"]: row for row in csv.DictReader(io.StringIO(data.decode("utf-8-sig")))}
    assert rows["bad"]["effect_text"] == rows["bad"]["source"] == "'" + FORMULA
    assert rows["snow"]["sentence"].startswith("🌨️𠮷野では")


def test_parquet_keeps_types_and_text(news):
    pairs = pd.read_parquet(exported(news, "pairs", "parquet", sources=[FORMULA]))
    (pair,) = pairs.to_dict("records")
    assert (pair["effect_text"], pair["day"], pair["published_at"].hour) == (FORMULA, date(2011, 3, 11), 12)
    assert list(pd.read_parquet(exported(news, "chains", "parquet")).nodes[0])[:2] == ["寒波", "大雪"]


def test_the_commands_write_files_and_print_no_escape(news, tmp_path):
    def cli(*arguments):
        return run_cli(news.db.settings, *arguments, cwd=tmp_path)

    assert cli("export", "graph", "--out", "因果.GraphML").returncode == 0
    graph = networkx.read_graphml(tmp_path / "因果.GraphML")
    snow, stop = Event("大雪").id, Event("列車の運休").id
    assert (graph.number_of_edges(), graph.nodes[snow]["label"], graph[snow][stop]["weight"]) == (8, "大雪", 2)

    assert cli("report", "--from", "2011-03-12", "--source", "架空新聞", "--out", "r.html").returncode == 0
    assert {edge["cause"][:2] for edge in held_in(tmp_path / "r.html")["edges"]} == {
        "大雪",
        "列車",
        "人出",
        "除雪",
        "騒音",
    }

    wrong = cli("export", "pairs", "--out", "pairs.xlsx")
    assert (wrong.returncode, ".parquet" in wrong.stderr) == (2, True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["r.html", "因果.GraphML"]

    for printed in (cli("chains", "--evidence"), cli("export", "chains", "--out", "-", "--format", "jsonl")):
        assert "騒音" in printed.stdout
        assert not re.search("[\x1b\x07]", printed.stdout)


def test_an_export_is_kept_from_a_terminal(news):
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "causal_etl", "export", "pairs", "--out", "-"]
    with os.fdopen(ours), os.fdopen(theirs) as terminal:
        done = subprocess.run(command, env=environment(news.db.settings), stdout=terminal, stderr=subprocess.PIPE)
    assert (done.returncode, b"terminal" in done.stderr) == (2, True)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "pairs.csv").write_text("good")
    with pytest.raises(KeyboardInterrupt), replacing(path) as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert [each.read_text() for each in tmp_path.iterdir()] == ["good"]
    with pytest.raises(CausalEtlError, match=r"Cannot write .*missing"), replacing(tmp_path / "missing" / "a.csv"):
        pass


def test_a_write_keeps_a_link_a_mode_and_a_pipe(tmp_path):
    (path := tmp_path / "private.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(path)
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        for target in (link, pipe):
            with replacing(target) as stream:
                stream.write(b"new")
        assert (path.read_bytes(), path.stat().st_mode & 0o777, reader.read()) == (b"new", 0o600, b"new")


def test_a_full_report_keeps_the_best_edges_with_their_sentences(db, tmp_path, monkeypatch):
    news = News(db)
    for number in range(30):
        cause = f"原因{min(number, 27)}"
        news.state(f"a{number}", f"{{{cause}}}{{で}}{{結果{number}}}" + "と続く" * 60, cause, "結果")
    news.publish()
    limit = len(page.render({}).encode()) + 20_000
    monkeypatch.setattr(offline, "_BYTES", limit)
    monkeypatch.setattr(offline, "_GRAPHS", 2)
    summary = offline.write_report(db, path := tmp_path / "report.html")
    held = held_in(path)
    assert limit - 3000 < path.stat().st_size <= limit
    assert 0 < len(held["edges"]) == summary["held"]["edges"] < summary["held"]["all_edges"] == 28
    assert held["edges"][0]["cause"] == "原因27"
    assert all(pair in held["evidence"] for edge in held["edges"] for pair in edge["pair_ids"])
