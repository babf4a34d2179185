"""Which pages a broadcast is on. static/js/bar.js has the same rule for the browser."""

from collections.abc import Iterable
from urllib.parse import unquote

#: The text between a pattern's stars.
Pattern = tuple[str, ...]


def parsed(pattern: str) -> Pattern:
    return tuple(map(unquote, _without_last_slash(pattern).split("*")))


def matches_any(patterns: Iterable[Pattern], path: str) -> bool:
    """`path` is decoded, and has no query."""
    return any(_matches(pattern, _without_last_slash(path)) for pattern in patterns)


def _matches(pattern: Pattern, path: str) -> bool:
    if len(pattern) == 1:
        return path == pattern[0]
    first, *middle, last = pattern
    end = len(first)
    for part in middle:
        if (start := path.find(part, end)) < 0:
            return False
        end = start + len(part)
    return path.startswith(first) and path[end:].endswith(last)


def _without_last_slash(path: str) -> str:
    return path.removesuffix("/") or "/"
