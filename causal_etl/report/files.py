"""Write a file whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO

from causal_etl.errors import CausalEtlError


@contextmanager
def replacing(path: str | Path) -> Iterator[BinaryIO]:
    """A stream whose bytes take the place of the file once the block has ended well."""
    given = Path(path).expanduser()
    try:
        if given.exists() and not given.is_file():  # a pipe or a device must not be replaced
            with given.open("wb") as stream:
                yield stream
            return
        target = given.resolve()
        partial = target.with_name(f".causal-etl-{token_hex(4)}.partial")
        try:
            with partial.open("xb") as stream:
                if target.exists():
                    shutil.copymode(target, partial)
                yield stream
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CausalEtlError(f"Cannot write {path}: {error.strerror or error}.") from error
