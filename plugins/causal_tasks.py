"""The operators of causal-etl's DAGs, and their options: the section [causal_etl] of Airflow's configuration.

A task runs `python -m causal_etl task` in a process of its own. So Airflow's environment need not hold causal-etl,
and the stages' process pools, which hang inside a task, work.
"""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from datetime import timedelta
from pkgutil import resolve_name
from tempfile import TemporaryFile
from typing import Any
from urllib.parse import quote, urlencode

from airflow.configuration import conf
from airflow.sdk import Asset, BaseOperator, Connection, Context
from causal_days import ExplorerLink, run_kind

try:
    from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException
except ImportError:  # before Airflow 3.2
    from airflow.exceptions import AirflowFailException, AirflowSkipException  # type: ignore[no-redef]

DAYS = Asset("causal_etl_days")
"""Updated whenever days are published. The event's extra is {"days": ["2011-03-11", …]}."""

_SECTION = "causal_etl"
_NO_USE_RETRYING = 2
_LIBPQ_EXTRAS = ("ssl", "options", "connect_timeout", "keepalives", "target_session_attrs", "channel_binding")


def _option(name: str) -> str | None:
    return conf.get(_SECTION, name, fallback=None) or None


def default_args() -> dict[str, Any]:
    return {
        "retries": 2,
        "execution_timeout": timedelta(minutes=float(_option("task_minutes") or 360)),
        "on_failure_callback": _notifier(),
        "pool": _option("pool") or "default_pool",
    }


def _notifier() -> Any:
    if not (name := _option("notifier")):
        return None
    named = resolve_name(name)
    return named(**json.loads(_option("notifier_kwargs") or "{}")) if isinstance(named, type) else named


def database_url() -> str | None:
    """The URL of the connection that `conn_id` names. None leaves the database to causal-etl's own settings."""
    if not (conn_id := _option("conn_id")):
        return None
    found = Connection.get(conn_id)
    parts = {"host": found.host, "port": found.port, "dbname": found.schema}
    parts |= {"user": found.login, "password": found.password}
    parts |= {name: value for name, value in found.extra_dejson.items() if name.startswith(_LIBPQ_EXTRAS)}
    return "postgresql://?" + urlencode({name: value for name, value in parts.items() if value}, quote_via=quote)


class Task(BaseOperator):
    """Runs the function of causal_etl.pipeline.tasks that bears the task's name, and returns its result."""

    template_fields: Sequence[str] = ("arguments",)

    def __init__(self, *, arguments: dict[str, Any] | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.arguments = arguments or {}
        self._process: subprocess.Popen[str] | None = None

    def request(self, context: Context) -> dict[str, Any]:
        return self.arguments

    def execute(self, context: Context) -> Any:
        command = [_option("python") or sys.executable, "-m", "causal_etl", "task", self.task_id]
        with TemporaryFile() as result:
            status, last_line = self._run(command, self.request(context), result)
            if status:
                failure = AirflowFailException if status == _NO_USE_RETRYING else RuntimeError
                raise failure(last_line if status > 0 else f"The task's process was killed by signal {-status}.")
            result.seek(0)
            return json.load(result)

    def _run(self, command: list[str], request: dict[str, Any], result: Any) -> tuple[int, str]:
        """Standard input stays open: the process ends when it closes, and so with this one, however this one dies."""
        pipe, line = subprocess.PIPE, ""
        with subprocess.Popen(
            command, env=_environment(), stdin=pipe, stdout=result, stderr=pipe, encoding="utf-8", errors="replace"
        ) as process:
            self._process = process
            assert process.stdin and process.stderr
            try:
                print(json.dumps(request), file=process.stdin, flush=True)
                for line in map(str.rstrip, process.stderr):
                    (self.log.warning if line.startswith("Warning:") else self.log.info)("%s", line)
                return process.wait(), line
            finally:
                process.kill()

    def on_kill(self) -> None:
        if self._process:
            self._process.kill()


def _environment() -> dict[str, str]:
    """Airflow's own variables hold its secrets, and a stage has no use for them."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("AIRFLOW")}
    if url := database_url():
        environment["CAUSAL_ETL_DATABASE_URL"] = url
    return environment | {"PYTHONIOENCODING": "utf-8"}


class DayTask(Task):
    """A task that is told its run's day. If it has outlets, it is the one that publishes."""

    template_fields = (*Task.template_fields, "day")
    operator_extra_links = (ExplorerLink(),)

    def __init__(self, *, day: str = "{{ macros.causal_etl.tokyo_day(dag_run) }}", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.day = day

    def request(self, context: Context) -> dict[str, Any]:
        run = {"day": self.day, "kind": run_kind(context["dag_run"]), "rebuild": context["params"]["rebuild"]}
        return run | {"shard_size": int(_option("shard_size") or 20_000)} | self.arguments

    def execute(self, context: Context) -> Any:
        result = super().execute(context)
        for asset in self.outlets:
            if not result["days"]:
                raise AirflowSkipException("No day was published.")
            context["outlet_events"][asset].extra = {"days": result["days"]}
        return result
