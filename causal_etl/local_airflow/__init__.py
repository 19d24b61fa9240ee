"""An Airflow on this machine, over the embedded Postgres. It is driven by its commands and its API, never imported."""
