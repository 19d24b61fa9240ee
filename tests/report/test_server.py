"""The explorer's server, and the answers that it gives."""

import signal
import socket
import subprocess
import sys

import httpx
import pytest

from causal_etl.report import explorer, views
from causal_etl.settings import Settings
from causal_etl.store.answers import Filters
from tests.conftest import environment, run_cli
from tests.report.news import News, write_news


@pytest.fixture(scope="module")
def client(live):
    with httpx.Client(base_url=live, trust_env=False) as client:
        yield client


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:9000", 200), ("127.0.0.1", 200), ("news.example", 403), ("localhost.news.example", 403), ("", 403)],
)
def test_it_answers_only_to_its_own_name(client, host, status):
    assert [client.get(path, headers={"Host": host}).status_code for path in ("", "api/summary")] == [status] * 2


def test_the_page_may_run_only_its_own_scripts(client):
    policy = dict(part.split(maxsplit=1) for part in client.get("").headers["Content-Security-Policy"].split(";"))
    assert (policy["default-src"], policy["connect-src"]) == ("'none'", "'self'")
    assert all(source.startswith("'sha256-") for source in policy["script-src"].split())


@pytest.mark.parametrize(
    ("address", "status", "named"),
    [
        ("api/graph?from=2011-13-01", 400, "from"),
        ("api/graph?from=2011-03-12&to=2011-03-11", 400, "is after"),
        ("api/graph?depth=99", 400, "depth"),
        ("api/graph?kind=excuse", 400, "kind"),
        ("api/graph?confidence=nan", 400, "confidence"),
        ("api/graph?q=" + "雪" * 501, 400, "500"),
        ("api/nothing", 404, "no such"),
        ("page.py", 404, "no such"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_address_is_refused_with_its_cause(client, address, status, named):
    response = client.get(address)
    assert response.status_code == status
    assert named in response.json()["detail"]


@pytest.mark.parametrize("query", ["", "q=%00", "q=%ff", "q=%20", "q=%25s%25(x)s", "event=e0123456789abcdef"])
def test_an_odd_phrase_finds_nothing(client, query):
    assert client.get(f"api/graph?{query}").json()["centres"] == []


@pytest.mark.parametrize(
    ("statement", "cause"), [("DELETE FROM pairs", "read-only"), ("SELECT pg_sleep(9)", "timeout")]
)
def test_an_answer_can_neither_write_nor_run_for_long(client, monkeypatch, statement, cause):
    monkeypatch.setitem(views.VIEWS, "summary", lambda db, request: db.execute(statement))
    monkeypatch.setattr(explorer, "_SECONDS", 0.2)
    response = client.get("api/summary")
    assert response.status_code == 503
    assert cause in response.json()["detail"]


def test_a_reversed_event_is_a_centre_of_its_own(client):
    graph = client.get("api/graph", params={"q": "列車", "depth": 1}).json()
    assert {(edge["cause"], edge["effect"]) for edge in graph["causes"]} == {
        ("大雪", "列車の運休"),
        ("強風", "列車の運休"),
        ("除雪", "列車の運休の解消"),
    }


def test_a_clause_is_read_as_a_label_and_else_sought_in_the_spans(news, monkeypatch):
    monkeypatch.setattr(views, "as_label", {"雪がひどく降った": "大雪", "運休しそうだ": "無関係"}.get)
    graphs = [views.graph(news.db, views.Request(phrase=phrase)) for phrase in ("雪がひどく降った", "運休しそうだ")]
    assert [(graph["phrase"], graph["centres"][0]["label"]) for graph in graphs] == [
        ("大雪", "大雪"),
        ("運休しそうだ", "列車の運休"),
    ]


def test_filters_hold_for_every_step_of_a_chain_and_both_ends_of_a_link(client):
    assert [chain["id"] for chain in client.get("api/chains?confidence=0.9&q=運休").json()] == ["best", "loose"]
    assert client.get("api/links?source=見本日報").json() == {"words": [], "topic": [], "both": []}


def test_the_analysts_corrections_hold(db):
    news = write_news(db)
    db.execute("INSERT INTO aliases VALUES ('強風', '大雪')")
    db.execute("INSERT INTO wrong_pairs VALUES (%s)", [news.pairs["cold"]])
    graph = views.graph(db, views.Request(phrase="強風"))
    assert graph["causes"] == []
    assert [(edge["cause"], edge["support"]) for edge in graph["effects"] if edge["depth"] == 1] == [("大雪", 3)]
    assert views.evidence(db, views.Request(pair_ids=(news.pairs["cold"],))) == {}
    assert len(views.links(db, views.Request())["words"]) == 1


def test_a_step_whose_day_is_not_published_keeps_its_sentence(db):
    pair = write_news(db).pairs["cold"]
    db.execute("DELETE FROM pairs WHERE id = %s", [pair])
    quote = views.evidence(db, views.Request(pair_ids=(pair,)))[pair]
    assert quote["pieces"] == [("cause", "寒波"), ("", "により"), ("effect", "大雪が降った"), ("", "。")]


def test_the_overview_draws_one_cause_for_each_event_and_keeps_to_the_latest_days(db, monkeypatch):
    news = News(db)
    for name, (cause, effect, day) in enumerate(["甲乙1", "乙丙2", "丙丁3", "乙丁3"]):
        news.state(str(name), f"{{{cause}}}{{で}}{{{effect}}}", cause, effect, f"2011-03-1{day}")
    news.publish()
    edges = views.overview(db, views.Request(Filters()))["edges"]
    assert (sum(edge["listed"] for edge in edges), sum(edge["drawn"] for edge in edges)) == (4, 3)
    monkeypatch.setattr(views, "_OVERVIEW_PAIRS", 2)
    latest = views.overview(db, views.Request())
    assert (str(latest["since"]), {edge["effect"] for edge in latest["edges"]}) == ("2011-03-13", {"丁"})


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_serve_stops_cleanly_and_releases_the_embedded_server(tmp_path_factory, stop):
    home = tmp_path_factory.getbasetemp() / "served"
    command = [sys.executable, "-m", "causal_etl", "serve", "--port", "0"]
    with subprocess.Popen(
        command, env=environment(Settings(home=str(home))), stdout=subprocess.PIPE, text=True
    ) as serve:
        try:
            url = serve.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            assert httpx.get(url + "api/summary", trust_env=False).json()["articles"] == 0
            assert (home / "postgres" / "postmaster.pid").exists()
        finally:
            serve.send_signal(stop)
    assert serve.returncode == 0
    assert not (home / "postgres" / "postmaster.pid").exists()


def test_a_port_in_use_is_refused(news):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run_cli(news.db.settings, "serve", "--port", taken.getsockname()[1])
    assert done.returncode == 1
    assert "--port" in done.stderr
