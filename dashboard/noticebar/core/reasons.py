"""Why something happened, stored as a code with values and read in any language.

    CATEGORY_OFF = Cause("category_off", N_("it is off for the category %(category)s"))
    history.record(connection, subjects, "muted", CATEGORY_OFF(category="billing"))

Text that has no code, such as a server's answer, is stored and shown as it is.
"""

import json
from functools import lru_cache
from typing import Any, Self

from noticebar.core.translation import _, isolated

_SEVERAL = "+"
#: Values of these names are Noticebar's own terms, such as "daily digest", and are translated.
_TERMS = ("purpose", "label")
_messages: dict[str, str] = {}


class Reason(str):
    """It is its English wording, which the API and exports give."""

    stored: str

    @classmethod
    def from_stored(cls, stored: str) -> Self:
        reason = cls(_worded(stored, translate=False))
        reason.stored = stored
        return reason

    @property
    def code(self) -> str | None:
        return _parsed(self.stored)[0]

    def translated(self) -> str:
        return _worded(self.stored, translate=True)


class Cause:
    """Declare one at the top of a module. Its code and its values' names are a stored format."""

    def __init__(self, code: str, message: str) -> None:
        if _messages.setdefault(code, message) != message:
            raise ValueError(f"Two causes have the code {code}")
        self.code = code

    def __call__(self, **values: str | int) -> Reason:
        return _coded(self.code, **values)


def together(*reasons: str | None) -> str | None:
    given = [each for each in reasons if each]
    if len(given) < 2:
        return given[0] if given else None
    return _coded(_SEVERAL, **{str(place): as_stored(each) for place, each in enumerate(given)})


def as_stored(reason: str | None) -> str | None:
    return reason.stored if isinstance(reason, Reason) else reason


# One event may give the same reason for each of many users.
@lru_cache(256)
def _coded(code: str, /, **values: Any) -> Reason:
    return Reason.from_stored(json.dumps([code, values], separators=(",", ":")))


def _parsed(stored: str) -> tuple[str | None, dict[str, Any]]:
    try:
        match json.loads(stored) if stored.startswith('["') else None:
            case [str(code), dict(values)]:
                return code, values
    except ValueError:
        pass
    return None, {}


def _worded(stored: str, translate: bool) -> str:
    code, values = _parsed(stored)
    if code is None:
        return isolated(stored) if translate else stored
    if code == _SEVERAL:
        return "; ".join(_worded(each, translate) for each in values.values())
    if code not in _messages:
        # A newer release wrote it, on another node.
        return " ".join([code, *map(str, values.values())])
    if not translate:
        return _messages[code] % values if values else _messages[code]
    terms = {name: _(values[name]) for name in _TERMS if name in values}
    return _(_messages[code], **values | terms)
