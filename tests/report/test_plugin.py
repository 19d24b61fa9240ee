"""The explorer inside Airflow."""

import json
import os
import runpy
import subprocess
import sys
from contextlib import suppress
from urllib.parse import urlsplit

import httpx
import pytest

from causal_etl.bundled import bundled
from causal_etl.store.connection import parse_url
from tests.orchestration.helpers import free_port, until

ADDRESSES = ["/causal/", "/causal/api/summary", "/causal/api/graph?q=大雪", "/causal/docs", "/causal/openapi.json"]


def test_every_address_needs_a_login(tmp_path, monkeypatch):
    monkeypatch.setenv("AIRFLOW_HOME", str(tmp_path))
    from fastapi import FastAPI
    from fastapi.testclient import TestClient

    (mounted,) = runpy.run_path(str(bundled("plugins") / "causal_explorer.py"))["CausalExplorerPlugin"].fastapi_apps
    (root := FastAPI()).mount(mounted["url_prefix"], mounted["app"])
    assert [TestClient(root).get(address).status_code for address in ADDRESSES] == [401] * len(ADDRESSES)


@pytest.fixture
def airflow(news, tmp_path):
    """An API server under a path of its own, whose stored connection names the database."""
    url = f"http://127.0.0.1:{free_port()}/team"
    (tmp_path / "passwords.json").write_text(json.dumps({"analyst": "secret", "nobody": "secret"}))
    options = {
        "CORE__PLUGINS_FOLDER": str(bundled("plugins")),
        "CORE__LOAD_EXAMPLES": "False",
        "CORE__SIMPLE_AUTH_MANAGER_USERS": "analyst:viewer,nobody:",
        "CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": str(tmp_path / "passwords.json"),
        "API__BASE_URL": url,
        "CAUSAL_ETL__CONN_ID": "news",
    }
    variables = os.environ | {f"AIRFLOW__{name}": value for name, value in options.items()}
    variables |= {"AIRFLOW_HOME": str(tmp_path), "CAUSAL_ETL_SCHEMA": news.db.settings.schema}
    names = {"host": "host", "port": "port", "user": "login", "password": "password", "dbname": "schema"}
    connection = {
        names[name]: value for name, value in parse_url(news.db.settings.database_url).items() if name in names
    }
    program = [sys.executable, "-m", "airflow"]
    adding = ["connections", "add", "news", "--conn-json", json.dumps(connection | {"conn_type": "postgres"})]
    for arguments in (["db", "migrate"], adding):
        subprocess.run([*program, *arguments], env=variables, check=True)

    def answers():
        assert server.poll() is None
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/api/v2/version", trust_env=False).is_success

    serving = [*program, "api-server", "--host", "127.0.0.1", "--port", str(urlsplit(url).port), "--workers", "1"]
    with subprocess.Popen(serving, env=variables) as server:
        try:
            until(answers)
            yield url
        finally:
            server.terminate()


@pytest.mark.slow
def test_the_explorer_is_behind_airflows_login_and_in_its_menu(airflow, browser):
    with httpx.Client(base_url=airflow, trust_env=False, timeout=60) as client:
        assert [client.get(address).status_code for address in ADDRESSES] == [401] * len(ADDRESSES)
        token = client.post("/auth/token", json={"username": "nobody", "password": "secret"}).json()["access_token"]
        assert client.get("/causal/api/summary", headers={"Authorization": f"Bearer {token}"}).status_code == 403

    page = browser.new_page(viewport={"width": 1500, "height": 900})
    page.set_default_timeout(120_000)
    page.goto(airflow + "/")
    page.fill("input[name=username]", "analyst")
    page.fill("input[name=password]", "secret")
    page.click("button[type=submit]")
    page.get_by_role("link", name="Causes").click()
    explorer = page.frame_locator("iframe")
    explorer.locator("main[aria-busy=false]").wait_for()
    explorer.locator("#search input").fill("寒波")
    explorer.locator("#search input").press("Enter")
    explorer.locator(".effects .amount").click()
    assert explorer.locator("mark.effect").text_content() == "大雪が降った"

    page.goto(airflow + "/causal/?from=2011-03-12&to=2011-03-12")
    page.wait_for_selector("main[aria-busy=false]")
    assert "列車の運休 → 駅の混雑" in page.text_content("#panel")
    assert "寒波" not in page.text_content("#panel")
