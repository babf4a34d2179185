"""A revision: one appearance of a broadcast, which is what a recipient dismisses.

A broadcast's revisions are numbered. "Show again" adds two, and the start of the work adds one.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from markupsafe import Markup

from noticebar.broadcasts.markdown import message_html
from noticebar.broadcasts.models import Broadcast

#: The last revision that a recipient dismissed, by broadcast id.
Dismissed = Mapping[str, int]


@dataclass(frozen=True)
class Revision:
    broadcast: Broadcast
    in_progress: bool

    @classmethod
    def at(cls, broadcast: Broadcast, now: datetime) -> "Revision":
        return cls(broadcast, bool(broadcast.work_starts_at and broadcast.work_starts_at <= now))

    @property
    def number(self) -> int:
        return 2 * self.broadcast.generation + self.in_progress

    @cached_property
    def token(self) -> str:
        # One that cannot be dismissed is shown even to those who dismissed it while it could.
        return f"{self.broadcast.id}-{self.number if self.broadcast.dismissible else 'fixed'}"

    @cached_property
    def message(self) -> Markup:
        return message_html(self.broadcast.message)


def hidden_tokens(dismissed: Dismissed) -> set[str]:
    """Whoever dismissed work in progress is spared its announcement too, if it is put off."""
    return {
        f"{broadcast_id}-{each}"
        for broadcast_id, number in dismissed.items()
        for each in (number, number - number % 2)
    }
