"""Find what caused what in Japanese news. docs/python.md describes these calls."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that `causal-etl --help` and Airflow's DAG parser never pay for MeCab, numpy or pandas.
_HOMES = {
    "CausalEtlError": "causal_etl.errors",
    "connect": "causal_etl.frames",
    "extract_pairs": "causal_etl.extraction",
    "same_event": "causal_etl.linking",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
