"""The top-level folders that the wheel carries: sql, dags, plugins and examples."""

from pathlib import Path

PACKAGE = Path(__file__).parent


def bundled(name: str) -> Path:
    """The folder inside an installed wheel, or beside the package in a checkout."""
    installed = PACKAGE / "_bundled" / name
    return installed if installed.exists() else PACKAGE.parent / name
