"""Notices that were never sent: for the gallery, and to try a call out in a host's tests."""

from collections.abc import Iterable
from datetime import timedelta
from difflib import get_close_matches
from typing import Any

from jinja2 import UndefinedError

from noticebar.core import clock
from noticebar.core.rendering import RenderContext, rendering
from noticebar.core.runtime import runtime
from noticebar.notices.actor import Actor
from noticebar.notices.kinds import Kind, all_kinds
from noticebar.notices.models import Notice, State
from noticebar.notices.wording import render_kind


def example_of(kind: Kind, data: dict[str, Any], number: int = 0) -> Notice:
    now = clock.now()
    return Notice(
        id=f"{number:024x}",
        user_id="example",
        state=State.UNREAD,
        version=0,
        kind=kind.name,
        category=kind.category,
        origin="app",
        count=1,
        key=None,
        group_key=None,
        created_at=now,
        updated_at=now,
        expires_at=now + timedelta(days=7),
        snoozed_until=None,
        data=data,
        earlier=[],
        actors=(Actor("grace", "Grace"),) if kind.counts else (),
        actor_count=int(kind.counts),
        sticky=kind.sticky,
    )


def check(kind_name: str, data: dict[str, Any] | None) -> None:
    """Raise ValueError for a misspelt kind, or a misspelt field of its payload."""
    kind, data = all_kinds().get(kind_name), data or {}
    if kind is None:
        hint = "".join(f"; did you mean {each!r}?" for each in _like(kind_name, all_kinds()))
        raise ValueError(f"kind: there is no template noticebar/kinds/{kind_name}.html{hint}")
    unread_fields = sorted(map(str, data.keys() - kind.fields))
    if not unread_fields:
        return
    for unused in unread_fields:
        for meant in _like(unused, kind.fields - data.keys()):
            raise ValueError(f"data: {kind_name} reads no {unused!r}; did you mean {meant!r}?")
    current = runtime()
    # A context of its own, so that the end of this one does not end the caller's session.
    with current.app.app_context(), rendering(current, RenderContext("http://localhost/")):
        try:
            render_kind(example_of(kind, data), data)
        except UndefinedError as error:
            raise ValueError(f"data: {kind_name} cannot be rendered: {error}") from None


def _like(typed: str, names: Iterable[str]) -> list[str]:
    return get_close_matches(typed, names, n=1, cutoff=0.8)
