"""A failure in one line: the driver's own words, without the statement and data that follow."""

from typing import Any


def reason_of(error: Exception) -> str:
    cause = _cause_of(error)
    return str(_fields_of(cause).get("M", cause)).partition("\n")[0].rstrip(".")


def named_reason_of(error: Exception) -> str:
    return f"{type(_cause_of(error)).__name__}: {reason_of(error)}"


def sqlstate_of(error: Exception) -> str | None:
    """PostgreSQL's code for the error, as psycopg, psycopg2 or pg8000 gives it."""
    cause = _cause_of(error)
    code = getattr(cause, "sqlstate", None) or getattr(cause, "pgcode", None)
    return code or _fields_of(cause).get("C")


def _cause_of(error: Exception) -> Exception:
    return getattr(error, "orig", None) or error


def _fields_of(cause: Exception) -> dict[str, Any]:
    # pg8000 raises the server's message as it came: a dict, with the offending row in it.
    return cause.args[0] if cause.args and isinstance(cause.args[0], dict) else {}
