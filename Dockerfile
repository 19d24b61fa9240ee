# One image for every Airflow component in docker-compose.yaml.
FROM python:3.11-slim-bookworm AS build
RUN pip install --no-cache-dir uv
WORKDIR /src
ENV UV_PROJECT_ENVIRONMENT=/opt/venv UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1

# The dependencies first, so that a change to the code does not install them again.
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --extra airflow --no-install-project
COPY . .
RUN uv sync --frozen --no-dev --extra airflow --no-editable

FROM python:3.11-slim-bookworm
RUN useradd --uid 50000 --create-home --home-dir /opt/airflow airflow \
    && install --directory --owner airflow /opt/airflow/logs
COPY --from=build /opt/venv /opt/venv
COPY dags /opt/causal-etl/dags
COPY plugins /opt/causal-etl/plugins
ENV PATH=/opt/venv/bin:$PATH \
    AIRFLOW_HOME=/opt/airflow \
    AIRFLOW__CORE__DAGS_FOLDER=/opt/causal-etl/dags \
    AIRFLOW__CORE__PLUGINS_FOLDER=/opt/causal-etl/plugins
USER airflow
WORKDIR /data
CMD ["causal-etl", "--help"]
