"""The Python calls."""

import re
import subprocess
import sys
from datetime import date

import pandas as pd
import pytest

import causal_etl
from causal_etl.bundled import PACKAGE
from causal_etl.settings import Settings
from tests.conftest import SAMPLE, environment


@pytest.fixture(scope="module")
def client(news):
    with causal_etl.connect(database_url=news.db.settings.database_url, schema=news.db.settings.schema) as client:
        yield client


def test_the_questions_give_frames(client):
    why = client.why("駅の混雑", depth=2)
    assert why[["label", "depth", "support"]].values.tolist() == [["列車の運休", 1, 1], ["大雪", 2, 2], ["強風", 2, 1]]
    assert client.effects("寒波").example.tolist() == ["寒波により大雪が降った。"]
    assert client.paths("寒波", "混雑").text.tolist() == ["寒波 → 大雪 → 列車の運休 → 駅の混雑"]
    assert client.chains("運休", modalities="fact").id.tolist() == ["best", "loose"]
    assert client.stories()[["subject", "label"]].values.tolist() == [["列車が運休", "大雪"], ["列車が運休", "強風"]]
    assert client.topics().words[0] == ["列車", "運休", "駅"]
    assert (client.edges().support[0], len(client.links())) == (2, 3)
    assert client.sql("SELECT count(*) AS n FROM pairs WHERE cause_text LIKE %s", ["100\\%%"]).n[0] == 1


@pytest.mark.parametrize("day", ["2011-03-12", date(2011, 3, 12), pd.Timestamp("2011-03-11T15:00Z")])
def test_a_day_in_any_form_is_a_day_in_tokyo(client, day):
    pairs = client.pairs(from_day=day, to_day=day, sources="架空新聞")
    assert len(pairs) == 5
    assert (pairs.day == "2011-03-12").all()


def test_no_answer_is_an_empty_frame_with_the_same_columns(client):
    assert list(client.why("該当なし").columns) == list(client.why("大雪").columns)
    assert client.pairs(from_day="2020-01-01").shape == (0, client.pairs().shape[1])


@pytest.mark.parametrize(
    ("filters", "named"),
    [
        ({"kinds": ["excuse"]}, "excuse"),
        ({"outlet": "架空新聞"}, "outlet"),
        ({"from_day": "03/04/05"}, "not a day"),
        ({"to_day": 20110311}, "not a day"),
        ({"from_day": "2011-03-12", "to_day": "2011-03-11"}, "is after"),
    ],
)
def test_a_bad_filter_is_named(client, filters, named):
    with pytest.raises(causal_etl.CausalEtlError, match=named):
        client.why("大雪", **filters)


def test_a_refused_row_is_a_warning_and_the_rest_are_kept(settings):
    frame = pd.DataFrame({"記事": ["大雪のため列車が運休した。", "日付がない。"], "published": ["2011-03-11", None]})
    with causal_etl.connect(database_url=settings.database_url, schema=settings.schema) as client:
        with pytest.warns(UserWarning, match="Refused 1"):
            counts = client.ingest(frame, {"body": "記事"})
        assert (counts["added"], len(client.sql("TABLE refused"))) == (1, 1)


@pytest.mark.slow
def test_the_manual_runs_as_a_plain_script_and_releases_the_embedded_server(tmp_path):
    manual = (PACKAGE.parent / "docs" / "python.md").read_text(encoding="utf-8")
    (tmp_path / "script.py").write_text(
        "\n".join(re.findall("```python\n(.*?)```", manual, re.DOTALL)), encoding="utf-8"
    )
    (tmp_path / "articles.jsonl").symlink_to(SAMPLE)
    variables = environment(Settings(home=str(tmp_path))) | {"CAUSAL_ETL_WORKERS": "2"}
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "大雪" in done.stdout
    assert (tmp_path / "report.html").exists()
    assert not (tmp_path / "postgres" / "postmaster.pid").exists()
