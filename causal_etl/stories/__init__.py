"""Related articles, their subject, and its ranked causes and effects. docs/stories.md describes the methods."""

from causal_etl.stories.finding import find_stories, headline_pairs, profile
from causal_etl.stories.model import fingerprint
from causal_etl.stories.records import Factor, Item, Profile, Story

__all__ = ["Factor", "Item", "Profile", "Story", "find_stories", "fingerprint", "headline_pairs", "profile"]
