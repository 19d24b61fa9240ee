# causal-etl under Airflow with Celery. Fill in .env first; docs/operations.md has the steps.
#   docker compose up --build --detach --scale worker=4

x-health: &health
  interval: 30s
  timeout: 30s
  retries: 5
  start_period: 2m

x-environment: &environment
  AIRFLOW__CORE__EXECUTOR: CeleryExecutor
  AIRFLOW__CORE__PARALLELISM: ${PARALLELISM:-32}
  AIRFLOW__CORE__MAX_ACTIVE_TASKS_PER_DAG: ${PARALLELISM:-32}
  AIRFLOW__CORE__DEFAULT_TIMEZONE: Asia/Tokyo
  AIRFLOW__CORE__DEFAULT_TASK_RETRY_DELAY: "60"
  AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION: "false"
  AIRFLOW__CORE__LOAD_EXAMPLES: "false"
  AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://api-server:8080/execution/
  AIRFLOW__CORE__FERNET_KEY: ${AIRFLOW_FERNET_KEY:?set it in .env}
  AIRFLOW__API__SECRET_KEY: ${AIRFLOW_API_SECRET:?set it in .env}
  AIRFLOW__API_AUTH__JWT_SECRET: ${AIRFLOW_JWT_SECRET:?set it in .env}
  AIRFLOW__LOGGING__BASE_LOG_FOLDER: /opt/airflow/logs
  AIRFLOW__WORKERS__EXECUTION_API_TIMEOUT: "60"
  AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql+psycopg2://airflow:${AIRFLOW_DB_PASSWORD:?set it in .env}@postgres:5432/airflow
  AIRFLOW__CELERY__RESULT_BACKEND: db+postgresql+psycopg2://airflow:${AIRFLOW_DB_PASSWORD:?set it in .env}@postgres:5432/airflow
  AIRFLOW__CELERY__BROKER_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
  AIRFLOW__CELERY__WORKER_CONCURRENCY: ${WORKER_CONCURRENCY:-2}
  CAUSAL_ETL_DATABASE_URL: postgresql://causal:${CAUSAL_DB_PASSWORD:?set it in .env}@postgres:5432/causal

x-airflow: &airflow
  build: .
  init: true
  restart: unless-stopped
  environment: *environment
  volumes:
    - ${DATA_FOLDER:-./data}:/data:ro
    - logs:/opt/airflow/logs
  depends_on: &prepared
    redis: { condition: service_healthy }
    migrate: { condition: service_completed_successfully }

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 1gb
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      FIRST_START_SQL: |
        CREATE ROLE airflow LOGIN PASSWORD '${AIRFLOW_DB_PASSWORD:?set it in .env}';
        CREATE ROLE causal LOGIN PASSWORD '${CAUSAL_DB_PASSWORD:?set it in .env}';
        CREATE DATABASE airflow OWNER airflow;
        CREATE DATABASE causal OWNER causal;
    command:
      - sh
      - -c
      - >-
        printenv FIRST_START_SQL > /docker-entrypoint-initdb.d/databases.sql
        && exec docker-entrypoint.sh postgres -c max_connections=200 -c shared_buffers=512MB -c max_wal_size=4GB
    volumes:
      - postgres:/var/lib/postgresql/data
    ports:
      - 127.0.0.1:${POSTGRES_PORT:-5432}:5432
    healthcheck:
      <<: *health
      # Over TCP, which the image opens only once the databases exist.
      test: [CMD, pg_isready, --host=127.0.0.1, --port=5432]
      interval: 5s

  redis:
    image: redis:7.2
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    volumes:
      - redis:/data
    healthcheck:
      <<: *health
      test: [CMD-SHELL, redis-cli -p 6379 ping | grep PONG]
      interval: 5s

  migrate:
    <<: *airflow
    restart: "no"
    command: [sh, -c, airflow db migrate && causal-etl db migrate]
    depends_on:
      postgres: { condition: service_healthy }

  api-server:
    <<: *airflow
    environment:
      <<: *environment
      AIRFLOW__API__HOST: 0.0.0.0 # inside the container; `ports` publishes it on loopback alone
      AIRFLOW__API__PORT: "8080"
      AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS: admin:admin
      PASSWORDS: '{"admin": "${AIRFLOW_ADMIN_PASSWORD:?set it in .env}"}'
    command:
      - sh
      - -c
      - >-
        (umask 077 && printenv PASSWORDS > "$$AIRFLOW_HOME/simple_auth_manager_passwords.json.generated")
        && exec airflow api-server
    ports:
      - 127.0.0.1:${AIRFLOW_PORT:-8080}:8080
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import http.client as h; c = h.HTTPConnection('127.0.0.1:8080'); c.request('GET', '/api/v2/version'); exit(c.getresponse().status != 200)"]
      interval: 10s

  dag-processor:
    <<: *airflow
    command: [airflow, dag-processor]
    healthcheck:
      <<: *health
      test: [CMD, airflow, jobs, check, --job-type, DagProcessorJob, --local]

  scheduler:
    <<: *airflow
    command: [airflow, scheduler, --skip-serve-logs]
    healthcheck:
      <<: *health
      test: [CMD, airflow, jobs, check, --job-type, SchedulerJob, --local]

  worker:
    <<: *airflow
    command: [airflow, celery, worker, --skip-serve-logs]
    stop_grace_period: 5m
    depends_on:
      <<: *prepared
      api-server: { condition: service_healthy }
    healthcheck:
      <<: *health
      test:
        - CMD-SHELL
        - celery --app airflow.providers.celery.executors.celery_executor.app inspect ping --timeout 20 --destination "celery@$$(hostname)"

volumes:
  postgres:
  redis:
  logs:
