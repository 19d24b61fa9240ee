"""The stories command."""

from collections.abc import Iterator
from typing import Any

import click

from causal_etl.cli.answers import filter_options
from causal_etl.cli.common import app, open_database, printable, say
from causal_etl.cli.output import format_option, limit_option, show

_COLUMNS = ["id", "day", "first_day", "subject", "article_count", "reports", "articles", "causes", "effects"]
_ARROWS = {"causes": "←", "effects": "→"}
_FACTORS_SHOWN = 5


@app.command()
@click.argument("phrase", required=False)
@filter_options
@click.option("--evidence", is_flag=True, help="Give the articles, and every cause and effect with its sentences.")
@limit_option(20)
@format_option
def stories(phrase: str | None, evidence: bool, limit: int, form: str, **filters: Any) -> None:
    """The most reported stories, or those that mention PHRASE, with their causes (←) and effects (→) by weight."""
    from causal_etl.store import stories as listing
    from causal_etl.store.answers import Filters

    with open_database() as db:
        rows = listing.stories(db, Filters(**filters), limit, phrase)
    if not rows:
        say("No stories were found. Try other days or a shorter phrase, or see `causal-etl status`.")
    if form == "table":
        for rank, story in enumerate(rows, 1):
            click.echo("\n".join(map(printable, _lines(rank, story, evidence))))
    else:
        show(rows if form == "json" else list(map(_flat, rows)), form, _COLUMNS)


def _lines(rank: int, story: dict[str, Any], evidence: bool) -> Iterator[str]:
    days = "…".join(map(str, sorted({story["first_day"], story["day"]})))
    count, copies = story["article_count"], story["article_count"] - story["reports"]
    size = f"{count} article{'s' * (count > 1)}" + f", {copies} copied" * bool(copies)
    yield f"{rank:>2}. {story['subject'] or '(untitled)'}  ({days}, {size})"
    for article in story["articles"] if evidence else ():
        yield f"      {article['title']}  [{_origin(article['source'], article['url'] or article['id'])}]"
    for role, arrow in _ARROWS.items():
        shown = story[role] if evidence else story[role][:_FACTORS_SHOWN]
        for factor in shown:
            yield f"    {arrow} {factor['weight']:.2f}  {_label(factor)}"
            for each in factor["evidence"] if evidence else ():
                origin = _origin(each["source"], each["url"] or each["article_id"])
                yield f"        {each['sentence']}  [{origin}{', pair ' + each['pair_id'] if each['pair_id'] else ''}]"
        if more := len(story[role]) - len(shown):
            yield f"    {arrow} and {more} more"


def _label(factor: dict[str, Any]) -> str:
    return factor["label"] + ("" if factor["kind"] == "reason" else f" [{factor['kind']}]")


def _origin(source: str | None, address: str) -> str:
    return f"{source} {address}" if source else address


def _flat(story: dict[str, Any]) -> dict[str, Any]:
    """A story as one row of a spreadsheet."""
    factors = {role: "; ".join(f"{_label(each)} ({each['weight']:.2f})" for each in story[role]) for role in _ARROWS}
    return story | factors | {"articles": "; ".join(article["id"] for article in story["articles"])}
