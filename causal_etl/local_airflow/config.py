"""The local Airflow's folder, and its airflow.cfg, which holds its secrets and keeps the user's own edits."""

import json
import os
import secrets
from base64 import urlsafe_b64encode
from configparser import ConfigParser, Error
from io import StringIO
from pathlib import Path

from causal_etl.bundled import bundled
from causal_etl.errors import SettingsError

USER = "admin"
HOST = "127.0.0.1"

_OURS = ("AIRFLOW__CAUSAL_ETL__", "AIRFLOW_CONN_")


class Home:
    def __init__(self, home: str) -> None:
        self.parent = Path(home).expanduser().resolve()
        self.folder = self.parent / "airflow"
        self.logs = self.folder / "logs"
        self.passwords = self.folder / "passwords.json"
        self._config = self.folder / "airflow.cfg"

    @property
    def address(self) -> str:
        return f"http://{HOST}:{self._read()['api']['port']}"

    @property
    def password(self) -> str:
        return json.loads(self.passwords.read_text(encoding="utf-8"))[USER]

    def environment(self) -> dict[str, str]:
        """Variables meant for another Airflow are left out: they would point this one at that one's database."""
        kept = {k: v for k, v in os.environ.items() if not k.startswith("AIRFLOW") or k.startswith(_OURS)}
        return kept | {"AIRFLOW_HOME": str(self.folder), "CAUSAL_ETL_HOME": str(self.parent)}

    def configure(self, database_url: str, port: int) -> None:
        config = self._read()
        for section, options in _defaults().items():
            missing = {name: value for name, value in options.items() if not config.has_option(section, name)}
            config.read_dict({section: missing})
        for section, options in self._fixed(database_url, port).items():
            config.read_dict({section: {name: str(value).replace("%", "%%") for name, value in options.items()}})
        config.write(text := StringIO())
        _write_private(self._config, text.getvalue())
        if not self.passwords.exists():
            _write_private(self.passwords, json.dumps({USER: secrets.token_urlsafe(16)}))

    def _fixed(self, database_url: str, port: int) -> dict[str, dict[str, object]]:
        return {
            "core": {
                "dags_folder": bundled("dags"),
                "plugins_folder": bundled("plugins"),
                "simple_auth_manager_passwords_file": self.passwords,
                "execution_api_server_url": f"http://{HOST}:{port}/execution/",
            },
            "database": {"sql_alchemy_conn": database_url},
            "logging": {"base_log_folder": self.logs},  # in the default, tasks leave {AIRFLOW_HOME} unexpanded
            "api": {"host": HOST, "port": port},
        }

    def _read(self) -> ConfigParser:
        config = ConfigParser()
        try:
            config.read(self._config, encoding="utf-8")
        except Error as error:
            raise SettingsError(f"{self._config} cannot be read: {error.message.splitlines()[0]}") from error
        return config


def _defaults() -> dict[str, dict[str, object]]:
    return {
        "core": {
            "executor": "LocalExecutor",
            "parallelism": min(max(os.cpu_count() or 1, 2), 16),
            "default_timezone": "Asia/Tokyo",
            "default_task_retry_delay": 30,
            "dags_are_paused_at_creation": False,
            "load_examples": False,
            "simple_auth_manager_users": f"{USER}:admin",
            "fernet_key": urlsafe_b64encode(secrets.token_bytes(32)).decode(),
        },
        "api": {"secret_key": secrets.token_hex(32), "workers": 1},
        "api_auth": {"jwt_secret": secrets.token_hex(64)},
        "workers": {"execution_api_timeout": 60},  # the API server takes seconds over its first task
        "dag_processor": {"min_file_process_interval": 300},
    }


def _write_private(path: Path, text: str) -> None:
    draft = path.with_suffix(".new")
    draft.touch(mode=0o600)
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)
