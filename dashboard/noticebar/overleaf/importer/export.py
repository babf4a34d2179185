"""Streams the documents of a mongoexport, whether it is lines or an array, compact or pretty."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

MAX_DOCUMENT_CHARACTERS = 1024 * 1024
# A byte-order mark stands between two exports that were joined into one file.
_BETWEEN_DOCUMENTS = re.compile(r"[\s,\[\]\ufeff]{0,4096}")
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
_decoder = json.JSONDecoder()


class Place(NamedTuple):
    line: int
    document: int

    def __str__(self) -> str:
        where = f"line {self.line}"
        return where if self.line == self.document else f"{where} (document {self.document})"


class BadExport(Exception):
    """The export cannot be imported. The message says where, and why."""


def read_export(file: Any) -> Iterator[tuple[Place, dict[str, Any]]]:
    """Each document of a binary file, with the place at which it starts."""
    window = _Window(file)
    number, open_arrays = 1, 0
    while window.refill():
        if gap := window.take_gap():
            open_arrays += gap.count("[") - gap.count("]")
            continue
        place = Place(window.line, number)
        try:
            document = window.take_document()
        except ValueError as error:
            raise BadExport(f"{place}: {error}") from None
        yield place, document
        number += 1
    if open_arrays:
        raise BadExport(f"line {window.line}: the array's brackets do not match. Is it cut short?")


class _Window:
    """The part of the file that is in memory. It always reaches past the end of one document."""

    def __init__(self, file: Any) -> None:
        buffered = io.BufferedReader(file)
        encoding = json.detect_encoding(buffered.peek(4)[:4])
        # A byte that is not text is kept, so that it can be reported with its line.
        self._file = io.TextIOWrapper(buffered, encoding, errors="surrogateescape")
        self._text, self._position, self._is_last = "", 0, False
        self.line = 1

    def refill(self) -> bool:
        """Say whether anything is left."""
        if not self._is_last and len(self._text) - self._position <= MAX_DOCUMENT_CHARACTERS:
            try:
                more = self._file.read(2 * MAX_DOCUMENT_CHARACTERS)
            except UnicodeError as error:
                raise BadExport(f"after line {self.line}: it is not text: {error}") from None
            self._text, self._position = self._text[self._position :] + more, 0
            self._is_last = not more
        return self._position < len(self._text)

    def take_gap(self) -> str:
        gap = _BETWEEN_DOCUMENTS.match(self._text, self._position)
        assert gap
        return self._take(gap.end())

    def take_document(self) -> dict[str, Any]:
        if self._text[self._position] != "{":
            raise ValueError("a document must start with {. Is this the JSON of mongoexport?")
        try:
            decoded: tuple[dict[str, Any], int] = _decoder.raw_decode(self._text, self._position)
        except json.JSONDecodeError as error:
            raise ValueError(self._why_not_json(error)) from None
        except RecursionError:
            raise ValueError("the document is nested too deep") from None
        document, end = decoded
        if _UNDECODED_BYTE.search(self._take(end)):
            raise ValueError("it is not UTF-8. Export it again, or save it as UTF-8")
        return document

    def _why_not_json(self, error: json.JSONDecodeError) -> str:
        ran_out = error.pos >= len(self._text) - 16 or error.msg.startswith("Unterminated")
        if ran_out and len(self._text) - self._position > MAX_DOCUMENT_CHARACTERS:
            return f"the document is over the limit of {MAX_DOCUMENT_CHARACTERS:,} characters"
        reason = error.msg.removesuffix(" at").removesuffix(" starting")
        return f"the document is cut short, or is not JSON: {reason}"

    def _take(self, end: int) -> str:
        taken = self._text[self._position : end]
        self._position = end
        self.line += taken.count("\n")
        return taken
