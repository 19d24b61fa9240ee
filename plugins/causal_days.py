"""A run's Tokyo day, as a macro and as a link to the explorer."""

from datetime import date, datetime, timedelta, timezone
from typing import Any

from airflow.configuration import conf
from airflow.plugins_manager import AirflowPlugin
from airflow.sdk import BaseOperatorLink

_TOKYO = timezone(timedelta(hours=9))


def tokyo_day(dag_run: Any) -> date:
    """The parameter `day`, else the logical date, else the day on which the run was triggered.

    Neither `ds` nor the data interval will do: the first is a UTC date, and a manual run's interval is not its date's.
    """
    if named := _parameter(dag_run):
        return date.fromisoformat(named)
    return _in_tokyo(dag_run.logical_date or dag_run.run_after)


def run_kind(dag_run: Any) -> str:
    """`backfill` and `named` runs do their own day alone. A `latest` run does every stale day too."""
    if dag_run.run_type == "backfill":
        return "backfill"
    # The UI and `dags test` give the present time as the logical date when the user gives none.
    undated = not _parameter(dag_run) and tokyo_day(dag_run) == _in_tokyo(dag_run.run_after)
    return "latest" if undated or dag_run.run_type == "scheduled" else "named"


def _parameter(dag_run: Any) -> str | None:
    """A backfill may take over a manual run, parameters and all."""
    return None if dag_run.run_type == "backfill" else (dag_run.conf or {}).get("day")


def _in_tokyo(time: datetime) -> date:
    return time.astimezone(_TOKYO).date()


class ExplorerLink(BaseOperatorLink):
    name = "Explore this day"

    def get_link(self, operator: Any, *, ti_key: Any) -> str:
        root = conf.get("api", "base_url", fallback="").rstrip("/")
        return f"{root}/causal/?from={operator.day}&to={operator.day}"


class CausalEtlPlugin(AirflowPlugin):
    name = "causal_etl"
    macros = [tokyo_day]  # noqa: RUF012
