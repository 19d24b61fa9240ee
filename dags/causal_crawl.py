"""Stores new articles from the feeds in causal-etl's settings, with one task for each host.

A feed holds only hours of news, so it is read far more often than days are published.
"""

from datetime import timedelta

from airflow.sdk import DAG
from airflow.timetables.trigger import CronTriggerTimetable
from causal_tasks import Task, default_args

dag = DAG(
    "causal_crawl",
    doc_md=__doc__,
    schedule=CronTriggerTimetable("*/30 * * * *", timezone="Asia/Tokyo", run_immediately=True),
    catchup=False,
    max_active_runs=1,
    # A crawl that is cut short keeps what it fetched, and the next one goes on from there.
    default_args=default_args() | {"retries": 1, "execution_timeout": timedelta(minutes=25)},
    tags={"causal-etl"},
)

with dag:
    hosts = Task(task_id="list_hosts")
    Task.partial(task_id="crawl", map_index_template="{{ task.arguments.host }}").expand(arguments=hosts.output)
