"""The word lists that labels and matching rest on."""

from collections.abc import Mapping

from causal_etl.records import digest

VERSION = 1


def aliases() -> Mapping[str, str]:
    """Each folded variant, and the form that labels use for it."""
    return {"原子力発電所": "原発", "減る": "減少"}


def fingerprint() -> str:
    """Changes whenever readings, links or chains would."""
    return digest(VERSION)
