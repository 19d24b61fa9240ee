"""Articles from files, frames, feeds and pages. docs/sources.md describes what is read."""

from causal_etl.ingest.files import read_articles
from causal_etl.ingest.tables import read_frame
from causal_etl.ingest.urls import canonical_url

__all__ = ["canonical_url", "read_articles", "read_frame"]
