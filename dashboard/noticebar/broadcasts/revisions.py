"""A showing: one appearance of a broadcast, which is what a reader dismisses.

A broadcast's showings are numbered. "Show again" adds two, and the start of the work adds one.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from markupsafe import Markup

from noticebar.broadcasts.markdown import message_html
from noticebar.broadcasts.models import Broadcast

#: The last showing that a reader dismissed, by broadcast id.
Dismissed = Mapping[str, int]
_TOKEN = re.compile(r"([0-9a-f]{24})-([0-9]{1,9})")


@dataclass(frozen=True)
class Showing:
    broadcast: Broadcast
    in_progress: bool

    @classmethod
    def at(cls, broadcast: Broadcast, now: datetime) -> "Showing":
        return cls(broadcast, bool(broadcast.work_starts_at and broadcast.work_starts_at <= now))

    @cached_property
    def number(self) -> int:
        return 2 * self.broadcast.generation + self.in_progress

    @cached_property
    def token(self) -> str:
        # One that cannot be dismissed is shown even to those who dismissed it while it could.
        return token(self.broadcast.id, self.number if self.broadcast.dismissible else "fixed")

    @cached_property
    def message(self) -> Markup:
        return message_html(self.broadcast.message)


def token(broadcast_id: str, number: int | str) -> str:
    return f"{broadcast_id}-{number}"


def parse_tokens(text: str) -> dict[str, int]:
    return {broadcast_id: int(number) for broadcast_id, number in _TOKEN.findall(text)}


def hidden_tokens(dismissed: Dismissed) -> set[str]:
    """Whoever dismissed work in progress is spared its announcement too, if it is put off."""
    return {
        token(broadcast_id, each)
        for broadcast_id, number in dismissed.items()
        for each in (number, number - number % 2)
    }
