"""Typed settings, from flags, then CAUSAL_ETL_* variables, then causal-etl.toml."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any

import msgspec
import platformdirs
from msgspec import Meta, Struct

from causal_etl.errors import SettingsError
from causal_etl.records import Method

PREFIX = "CAUSAL_ETL_"
FILE = "causal-etl.toml"

Count = Annotated[int, Meta(ge=1)]
Seconds = Annotated[float, Meta(ge=0)]


class Feed(Struct, frozen=True, forbid_unknown_fields=True):
    """A feed or sitemap to crawl. `source` names the outlet; the default is the host."""

    url: str
    source: str | None = None


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """docs/settings.md describes each one."""

    home: str = msgspec.field(default_factory=lambda: platformdirs.user_data_dir("causal-etl"))
    database_url: str | None = None
    schema: Annotated[str, Meta(pattern="^[a-z_][a-z0-9_]{0,62}$")] = "causal"
    workers: Count | None = None

    method: Method = "learned"
    model: str | None = None
    dictionary: str = "lite"
    window_days: Annotated[int, Meta(ge=1, le=31)] = 3
    topic_min_sentences: Count = 100
    link_threshold: Annotated[float, Meta(gt=0)] = 0.7
    links_per_effect: Count = 5
    chains_per_day: Count = 100

    feeds: tuple[Feed, ...] = ()
    archives: tuple[str, ...] = ()
    crawl_delay: Seconds = 1.0
    crawl_timeout: Seconds = 30.0
    contact: str | None = None
    quiet_hours: Count = 72

    def __repr__(self) -> str:
        return f"Settings(home={self.home!r}, method={self.method!r}, …)"  # the URL may hold a password


def load_settings(**flags: Any) -> Settings:
    """The settings in force. A flag that is None was not given."""
    named = os.environ.get(PREFIX + "CONFIG")
    path = Path(named or FILE)
    values = _checked(_read(path), str(path)) if named or path.exists() else {}
    for name in Settings.__struct_fields__:
        if text := os.environ.get(variable := PREFIX + name.upper()):
            values |= _checked({name: _parse_variable(name, text)}, variable)
    values |= _checked({name: value for name, value in flags.items() if value is not None}, "the options given")
    return Settings(**values)


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise SettingsError(f"{path}: {error}") from error


def _parse_variable(name: str, text: str) -> object:
    if name == "feeds":
        return [{"url": url} for url in text.split()]
    return text.split(os.pathsep) if name == "archives" else text


def _checked(values: dict[str, Any], origin: str) -> dict[str, Any]:
    try:
        settings = msgspec.convert(values, Settings, strict=False)
    except msgspec.ValidationError as error:
        raise SettingsError(f"{origin}: {error}") from error
    return {name: getattr(settings, name) for name in values}
