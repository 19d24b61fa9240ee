"""The `causal-etl` command. Each module here adds its commands to `app`, and imports heavy code only inside them."""

import io
import pkgutil
import signal
import sys
from importlib import import_module

from causal_etl.cli.common import app
from causal_etl.pipeline.workers import tune_process


def main() -> None:
    tune_process()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal has its own encoding; a file or pipe must lose nothing
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the embedded server is released
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    app(prog_name="causal-etl")
