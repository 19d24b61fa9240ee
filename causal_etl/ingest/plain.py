"""A text file as one article."""

from pathlib import Path

from causal_etl.ingest import limits
from causal_etl.ingest.dates import find_time, first_time
from causal_etl.ingest.fields import Fields, Items
from causal_etl.ingest.limits import Unreadable
from causal_etl.ingest.streams import Source
from causal_etl.records import Place


def read_text(source: Source, fields: Fields) -> Items:
    """The whole text is the body, so that offsets point into the file."""
    body = source.text().read(limits.BODY_CHARACTERS + 1)
    if len(body) > limits.BODY_CHARACTERS:
        raise Unreadable(f"a text file is one article, and the limit is {limits.BODY_CHARACTERS:,} characters.")
    source.check_text(body)
    top = [line for line in body.lstrip().splitlines()[:3] if not line.strip().isdigit()]
    published = first_time(top) or find_time(Path(source.name).name)
    if fields.dated and not published:
        raise Unreadable("the text has no date. Put one such as 2011-03-11 in the file's name, or alone on line 1.")
    yield fields.own_article({"body": body, "published": published}, Place(source.name))
