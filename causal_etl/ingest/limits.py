"""Sizes past which input is refused, and the error that refuses it."""

from causal_etl.errors import CausalEtlError

MB = 1 << 20

BODY_CHARACTERS = 1_000_000
TITLE_CHARACTERS = 10_000
NAME_BYTES = 2_000  # an id, URL or source must fit an entry of a Postgres index
NESTING = 50
RECORD_CHARACTERS = 16_000_000

PAGE_BYTES = 10 * MB
PAGE_TAGS = 100_000
FEED_BYTES = 50 * MB  # the sitemap protocol's own limit
WORKBOOK_BYTES = 1024 * MB
SPOOL_BYTES = 4096 * MB


class Unreadable(CausalEtlError):
    """A value, record or file cannot be used. The message gives the cause; whoever catches it adds the place."""


def check_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise Unreadable(f"{what} is larger than the limit of {limit // MB:,} MB.")
