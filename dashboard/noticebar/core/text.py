"""Cutting text between whole characters, as people see them."""

import regex

_CHARACTER = regex.compile(r"\X")


def cut(text: str, max_length: int) -> str:
    """At most `max_length` code points, and never half of a flag or of an accented letter."""
    if len(text) <= max_length:
        return text
    # The last one starts inside the limit and ends outside it.
    return "".join(_CHARACTER.findall(text[: max_length + 1])[:-1])


def shortened(text: str, max_length: int) -> str:
    """Like `cut`, with an ellipsis if something is left out."""
    return text if len(text) <= max_length else cut(text, max_length - 1).rstrip() + "…"
