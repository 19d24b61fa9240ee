import pytest
from msgspec.structs import replace

from causal_etl.pipeline import crawl as pipeline
from causal_etl.settings import Feed
from tests.ingest.web import Site


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def other():
    with Site() as site:
        yield site


@pytest.fixture
def crawl(db, settings, site):
    """Crawls the URLs given, or the site's /feed, with no delay."""

    def run(*urls, days=(), **values):
        feeds = tuple(url if isinstance(url, Feed) else Feed(url) for url in urls or [site.url + "/feed"])
        return pipeline.crawl(db, replace(settings, **{"crawl_delay": 0, "feeds": feeds} | values), None, *days)

    return run


@pytest.fixture
def stored(db):
    """Each article's last path segment, and whether it is partial."""
    return lambda: {
        url.rpartition("/")[2]: partial for url, partial in db.table("SELECT url, partial FROM articles")[1]
    }
