"""A file as a stream whose start can be looked at first, even if it is a pipe or compressed."""

import bz2
import gzip
import io
import lzma
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from tempfile import TemporaryFile
from typing import IO, Any

import chardet

from causal_etl.ingest import limits
from causal_etl.ingest.limits import Unreadable

HEAD_BYTES = 1 << 16
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp932", "euc_jis_2004")

_UNPACKERS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b\x08": gzip.open, b"BZh": bz2.open, b"\xfd7z": lzma.open}
_UNDECODED = re.compile("[\udc80-\udcff]")


class Source(io.RawIOBase):
    """The unpacked bytes of a file. `head` is their start, and reading begins before it."""

    def __init__(self, name: str, stream: Any) -> None:
        self.name = name
        self._stream = stream
        self.head = b""
        # In pieces, so that a compressed file that is cut short still gives what it has.
        self._failure: EOFError | None = None
        try:
            while len(self.head) < HEAD_BYTES and (piece := stream.read1(HEAD_BYTES)):
                self.head += piece
        except EOFError as error:
            self._failure = error
        self._unread = io.BytesIO(self.head)

    def unpacked(self) -> "Source":
        unpack = _UNPACKERS.get(self.head[:3])
        return Source(self.name, unpack(io.BufferedReader(self))) if unpack else self

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if count := self._unread.readinto(buffer):
            return count
        if self._failure:
            raise self._failure
        return self._stream.readinto1(buffer)

    def whole(self, limit: int, what: str) -> bytes:
        data = io.BufferedReader(self).read(limit + 1)
        limits.check_size(len(data), limit, what)
        return data

    @contextmanager
    def seekable_file(self) -> Iterator[IO[bytes]]:
        if isinstance(self._stream, io.BufferedReader) and self._stream.seekable():
            yield self._stream
            return
        with TemporaryFile() as copy:
            while piece := self.read(limits.MB):
                copy.write(piece)
                limits.check_size(copy.tell(), limits.SPOOL_BYTES, "the piped or compressed file")
            yield copy

    @cached_property
    def encoding(self) -> str:
        found = chardet.detect(self.head, include_encodings=ENCODINGS, no_match_encoding="utf-8", compat_names=False)
        return found["encoding"] or "utf-8"

    @cached_property
    def opening(self) -> str:
        """The head as text."""
        return self.head.decode(self.encoding, "replace").lstrip("\ufeff")

    def text(self) -> io.TextIOWrapper:
        """Line ends stay as they are. Bytes that are not text are marked for `check_text`."""
        return io.TextIOWrapper(io.BufferedReader(self, HEAD_BYTES), self.encoding, "surrogateescape", newline="")

    def lines(self) -> Iterator[str]:
        """A line past the limit is cut just past it, for `check_text` to refuse."""
        text = self.text()
        while line := text.readline(limits.RECORD_CHARACTERS + 1):
            yield line.lstrip("\ufeff") if len(line) <= limits.RECORD_CHARACTERS else line
            skipped = 0
            while len(line) > limits.RECORD_CHARACTERS and not line.endswith(("\n", "\r")):
                line = text.readline(limits.RECORD_CHARACTERS + 1)
                if (skipped := skipped + 1) > 4:
                    raise Unreadable("a line does not seem to end, so the rest of the file was not read.")

    def check_text(self, text: str) -> None:
        if len(text) > limits.RECORD_CHARACTERS:
            raise Unreadable(f"the record is longer than the limit of {limits.RECORD_CHARACTERS:,} characters.")
        if _UNDECODED.search(text):
            raise Unreadable(f"some bytes are not {self.encoding} text. Save the file as UTF-8.")
