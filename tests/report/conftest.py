import os
import shutil
import threading
from contextlib import contextmanager

import pytest

from causal_etl.report.server import Server
from causal_etl.store import connect
from tests.report.news import write_news


@pytest.fixture(scope="session")
def news(new_settings):
    """Shared by every test here, so none may change it."""
    with connect(new_settings()) as db:
        yield write_news(db)


@contextmanager
def serving(settings):
    with Server(settings, 0) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server.url
        finally:
            server.shutdown()


@pytest.fixture(scope="session")
def live(news):
    with serving(news.db.settings) as url:
        yield url


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("The page's tests need Chromium on the PATH.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()
