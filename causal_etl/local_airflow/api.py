"""The few calls of Airflow's REST API that a backfill needs."""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import httpx

from causal_etl.errors import CausalEtlError
from causal_etl.records import TOKYO

DAILY = "causal_daily"
_DAGS = (DAILY, "causal_crawl")
_POLL_SECONDS = 2


class ApiError(CausalEtlError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Api:
    def __init__(self, address: str, user: str, password: str) -> None:
        self.address = address
        self._login = {"username": user, "password": password}
        self._client = httpx.Client(base_url=address, timeout=600, trust_env=False)  # no proxy may see the password

    def call(self, method: str, path: str, **options: Any) -> Any:
        # A token lasts a day, and a backfill may last longer.
        token = self._send("POST", "/auth/token", json=self._login)["access_token"]
        return self._send(method, f"/api/v2/{path}", headers={"Authorization": f"Bearer {token}"}, **options)

    def _send(self, method: str, path: str, **options: Any) -> Any:
        try:
            response = self._client.request(method, path, **options)
        except httpx.TransportError as error:
            raise ApiError(f"Airflow does not answer at {self.address}: {error}") from error
        if response.is_error:
            raise ApiError(f"Airflow refused {method} {path}: {response.text[:300]}", response.status_code)
        return response.json()

    def has_dags(self) -> bool:
        with suppress(ApiError):
            return not any(self.call("GET", f"dags/{name}")["is_stale"] for name in _DAGS)
        return False

    def healthy(self, component: str) -> bool:
        with suppress(ApiError):
            return self._send("GET", "/api/v2/monitor/health")[component]["status"] == "healthy"
        return False

    def start_backfill(self, first: date, last: date, rebuild: bool, on_wait: Callable[[], object]) -> None:
        """Airflow runs one backfill of a DAG at a time, so this waits for an earlier one to end."""
        daily = self.call("GET", f"dags/{DAILY}")
        if daily["is_paused"]:
            raise CausalEtlError(f"{DAILY} is paused, so a backfill would never start. Unpause it at {self.address}.")
        body = {
            "dag_id": DAILY,
            "from_date": _midnight(first),
            "to_date": _midnight(last),
            "dag_run_conf": {"rebuild": rebuild},
            "reprocess_behavior": "completed",
            "max_active_runs": daily["max_active_runs"],
        }
        while True:
            try:
                self.call("POST", "backfills", json=body)
                return
            except ApiError as error:
                if error.status != HTTPStatus.CONFLICT:
                    raise
            on_wait()
            time.sleep(_POLL_SECONDS)

    def await_runs(self, first: date, last: date, on_count: Callable[[int], object]) -> list[str]:
        """Tell how many runs of these days are unfinished until none is, then say why the first 50 that failed did."""
        while unfinished := self._runs(first, last, state=["queued", "running"], limit=1)["total_entries"]:
            on_count(unfinished)
            time.sleep(_POLL_SECONDS)
        on_count(0)
        failed = self._runs(first, last, state="failed", run_type=["backfill", "scheduled"], order_by="logical_date")
        return list(map(self._failure, failed["dag_runs"]))

    def _failure(self, run: Any) -> str:
        day = datetime.fromisoformat(run["logical_date"]).astimezone(TOKYO).date()
        path = f"dags/{DAILY}/dagRuns/{quote(run['dag_run_id'])}/taskInstances"
        for task in self.call("GET", path, params={"state": "failed"})["task_instances"]:
            place = f"{path}/{task['task_id']}/logs/{task['try_number']}"
            log = self.call("GET", place, params={"map_index": task["map_index"]})["content"]
            for line in log:
                if line.get("error_detail"):
                    return f"{day}, task {task['task_id']}: {line['error_detail'][0]['exc_value']}"
        return f"{day}: the run was stopped."

    def _runs(self, first: date, last: date, **filters: Any) -> Any:
        dates = {"logical_date_gte": _midnight(first), "logical_date_lte": _midnight(last)}
        return self.call("GET", f"dags/{DAILY}/dagRuns", params=dates | filters)


def _midnight(day: date) -> str:
    """With no offset Airflow may take a date for UTC, and then leaves out the first day."""
    return f"{day}T00:00:00+09:00"
