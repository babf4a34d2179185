"""How a broadcast that is being typed will look, and what will happen to it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from noticebar.broadcasts.composer.form import ComposerForm
from noticebar.broadcasts.content import gone_at
from noticebar.broadcasts.models import NEVER, Broadcast, State
from noticebar.broadcasts.revisions import Showing
from noticebar.broadcasts.typed_times import write_time
from noticebar.core import clock

_WHO = {"users": "signed-in users", "admins": "admins", "everyone": "everyone"}
_WIDEST_SHARE = 4


class Stretch(NamedTuple):
    """A part of the timeline."""

    phase: str
    length: str | None
    #: Its width, from 1 to 4.
    share: int


@dataclass(frozen=True)
class Preview:
    #: As it first appears, and again if the start of the work changes it.
    showings: list[Showing]
    problems: list[str]
    story: list[str]
    timeline: list[Stretch]
    zone_note: str | None
    moves_the_work: bool


def preview_of(form: ComposerForm) -> Preview:
    content, problems = form.read(draft=False)
    if "title" in problems and not (form.title.data or "").strip():
        problems.pop("title")
    if not (content["work_starts_at"] and content["work_ends_at"]):
        content |= {"work_starts_at": None, "work_ends_at": None}
    now = clock.now()
    broadcast = _unsaved(content, now)
    # Times are told only once all of the form is understood.
    zone = ZoneInfo(form.zone_name) if form.zone_name and not problems else None
    return Preview(
        _showings(broadcast, now),
        [
            text if text.startswith("“") else f"{form.label_of(name)}: {text}"
            for name, text in problems.items()
        ],
        _story(broadcast, now, zone) if zone else [],
        _timeline(broadcast, now) if zone else [],
        _zone_note(broadcast, zone) if zone else None,
        form.moves_the_work(content),
    )


def _unsaved(content: Mapping[str, Any], now: datetime) -> Broadcast:
    stand_ins = {"title": "Your title", "level": "info"}
    return Broadcast(
        **{**content, **{name: content[name] or each for name, each in stand_ins.items()}},
        id="",
        gone_at=gone_at(content),
        timezone=None,
        generation=0,
        version=0,
        serial=0,
        created_at=now,
        updated_at=now,
        state=State.DRAFT,
    )


def _showings(broadcast: Broadcast, now: datetime) -> list[Showing]:
    first = Showing.at(broadcast, max(broadcast.starts_at or now, now))
    changes = broadcast.work_starts_at and not first.in_progress
    return [first, Showing(broadcast, in_progress=True)] if changes else [first]


def _story(broadcast: Broadcast, now: datetime, zone: ZoneInfo) -> list[str]:
    def at(instant: datetime) -> str:
        day, time = write_time(instant, zone).split(", ")
        today = instant.astimezone(zone).date() == now.astimezone(zone).date()
        return f"Today at {time}" if today else f"On {day} at {time}"

    if broadcast.gone_at <= now:
        return ["It has ended, so nobody sees it."]
    start, work = max(broadcast.starts_at or now, now), broadcast.work_starts_at
    who = _WHO[broadcast.audience]
    story = [f"{at(start)} it appears to {who}." if start > now else f"It shows to {who} at once."]
    if work and work <= start:
        story.append("It says “In progress” from the start.")
    elif work and work < broadcast.gone_at:
        returns = ", and returns for people who dismissed it" if broadcast.dismissible else ""
        story.append(f"{at(work)} it changes to “In progress”{returns}.")
    ends = broadcast.gone_at < NEVER
    return [
        *story,
        f"{at(broadcast.gone_at)} it goes away." if ends else "It stays until you end it.",
    ]


def _timeline(broadcast: Broadcast, now: datetime) -> list[Stretch]:
    end = max(broadcast.gone_at, now)
    start = min(max(broadcast.starts_at or now, now), end)
    work = min(max(broadcast.work_starts_at or end, start), end)
    phases = "Scheduled", "Upcoming" if broadcast.work_starts_at else "Showing", "In progress"
    spans = {
        phase: None if until == NEVER else until - since
        for phase, (since, until) in zip(phases, pairwise([now, start, work, end]), strict=True)
        if until > since
    }
    longest = max(filter(None, spans.values()), default=timedelta.max)
    return [
        Stretch(phase, _length(span), max(1, round(_WIDEST_SHARE * (span / longest))))
        if span
        else Stretch(phase, None, _WIDEST_SHARE)
        for phase, span in spans.items()
    ]


def _length(span: timedelta) -> str:
    minutes = max(1, round(span / timedelta(minutes=1)))
    if minutes < 120:
        return f"{minutes} min"
    return f"{round(minutes / 60)} h" if minutes < 48 * 60 else f"{round(minutes / 1440):,} days"


def _zone_note(broadcast: Broadcast, zone: ZoneInfo) -> str | None:
    instant = broadcast.work_starts_at or broadcast.starts_at or broadcast.ends_at
    if instant is None:
        return None
    local, place = instant.astimezone(zone), zone.key.rpartition("/")[2].replace("_", " ")
    utc = instant.astimezone(UTC)
    same = f"{local:%H:%M} in {place} is {utc:%H:%M} UTC. " if local.utcoffset() else ""
    return f"{same}Each reader sees times in their own zone."
