"""Who may call a view, how often, and whether it is served while Noticebar is switched off."""

from dataclasses import dataclass
from typing import TypeVar

from flask import request

from noticebar.api import keys
from noticebar.api.problems import Problem
from noticebar.core import clock
from noticebar.core.routing import View
from noticebar.core.runtime import Runtime, runtime

V = TypeVar("V", bound=View)


@dataclass(frozen=True)
class Access:
    """A decorator for a view that differs from these defaults."""

    #: None needs no key.
    scope: keys.Scope | None = "full"
    even_when_off: bool = False
    #: In place of a 503.
    answer_when_off: object = None

    def __call__(self, view: V) -> V:
        vars(view)["access"] = self
        return view

    @classmethod
    def of(cls, view: View) -> "Access":
        return getattr(view, "access", cls())

    def check_key(self) -> None:
        if self.scope:
            _count_request(runtime(), keys.authenticate(request, self.scope).id)


def _seconds_and_counts(_current: Runtime) -> dict[str, tuple[int, int]]:
    return {}


def _count_request(current: Runtime, key_id: str) -> None:
    """The rate limit: so many requests for each key, in each second, in each process."""
    counts = current.service(_seconds_and_counts)
    second = int(clock.now().timestamp())
    counted_second, count = counts.get(key_id, (second, 0))
    count = count + 1 if counted_second == second else 1
    counts[key_id] = second, count
    limit = current.settings.api_requests_per_second
    if count > limit:
        detail = f"This key is over the limit of {limit:,} requests a second."
        raise Problem(429, detail, headers={"Retry-After": "1"})
