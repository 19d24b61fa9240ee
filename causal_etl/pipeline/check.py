"""The check stage: what should raise an alert after a run, and what deserves only a warning."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from causal_etl.errors import CausalEtlError
from causal_etl.pipeline.crawl import feed_health
from causal_etl.pipeline.run import day_states
from causal_etl.store import Database, answers


class CheckFailed(CausalEtlError):
    """The data is wrong or has stopped arriving."""


class Verdict(NamedTuple):
    failures: list[str]
    warnings: list[str]


def examine(db: Database, day: date, also: Sequence[date] = (), feeds: bool = True) -> Verdict:
    """Check a run's own day, the other days that it did and, if asked, the feeds."""
    checked = sorted({day, *also})
    states = {state.day: state for state in day_states(db)}
    failures = [
        f"{each}: {broken['problem']} ({broken['count']:,}). Redo the day with the parameter `rebuild`."
        for each in checked
        for broken in answers.broken_invariants(db, each)
    ]
    warnings = [f"the topics of {each} have collapsed into one." for each in answers.collapsed_days(db, checked)]
    warnings += [
        f"{each} is stale: articles came after it was loaded."
        for each in checked
        if each in states and states[each].stale
    ]
    if day not in states:
        warnings.append(f"{day} has no articles.")

    health = feed_health(db, db.settings) if feeds and db.settings.feeds else []
    quiet = [feed["url"] for feed in health if feed["quiet"]]
    silence = f"nothing new for {db.settings.quiet_hours} hours"
    if quiet and len(quiet) == len(health):
        failures.append(f"Every feed has gone quiet: {silence}. `causal-etl status` shows each one's last error.")
    warnings += [f"the feed {url} has had {silence}." for url in quiet]
    return Verdict(failures, warnings)
