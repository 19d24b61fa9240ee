"""Publishes the pairs, stories, topics, links and chains of each Tokyo day.

A scheduled run does the day just ended, and every day that late articles have made stale. A backfill, or a run
triggered with a date or the parameter `day`, does that day alone.
"""

from functools import partial
from typing import Any

from airflow.sdk import DAG, Param, task_group
from airflow.timetables.interval import CronDataIntervalTimetable
from causal_tasks import DAYS, DayTask, default_args

dag = DAG(
    "causal_daily",
    doc_md=__doc__,
    schedule=CronDataIntervalTimetable("0 0 * * *", timezone="Asia/Tokyo"),
    catchup=False,
    max_active_runs=4,
    default_args=default_args(),
    params={
        "day": Param(None, type=["null", "string"], format="date", description="The Tokyo day, as 2011-03-11."),
        "rebuild": Param(False, type="boolean", description="Redo the run's day even if it is up to date."),
    },
    tags={"causal-etl"},
)

with dag:

    @task_group(prefix_group_id=False)
    def publish(days: Any) -> None:
        stage = partial(DayTask, arguments={"days": days})
        # Extraction is skipped when every text has been analysed already.
        stories = stage(task_id="stories", trigger_rule="none_failed")
        topics = stage(task_id="topics", trigger_rule="none_failed")
        [stories, topics >> stage(task_id="link")] >> stage(task_id="load", outlets=[DAYS])

    # One at a time, so that the runs of a backfill read each archive once and do not crowd a publisher's sitemap.
    ingest = DayTask(task_id="ingest", max_active_tis_per_dag=1)
    split = DayTask(task_id="split", arguments={"batches": ingest.output})
    extract = DayTask.partial(task_id="tokenize_and_extract").expand(arguments=split.output)
    check = DayTask(task_id="check", arguments={"batches": ingest.output}, trigger_rule="none_failed")

    extract >> publish.expand(days=ingest.output) >> check
