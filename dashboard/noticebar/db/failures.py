"""A failure in one line: the driver's own words, without the statement and data that follow."""


def reason_of(error: Exception) -> str:
    return str(_cause_of(error)).partition("\n")[0].rstrip(".")


def named_reason_of(error: Exception) -> str:
    return f"{type(_cause_of(error)).__name__}: {reason_of(error)}"


def _cause_of(error: Exception) -> object:
    return getattr(error, "orig", None) or error
