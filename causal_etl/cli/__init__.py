"""The `causal-etl` command. Each module here adds its commands to `app`, and imports heavy code only inside them."""

import os
import pkgutil
import signal
from importlib import import_module

from causal_etl.cli.common import app


def main() -> None:
    # The work is spread over processes. BLAS threads on top would only contend, and would make sums vary.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the embedded server is released
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    app(prog_name="causal-etl")
