"""The preferences form. It carries what it showed, so that only what the user changed is saved."""

from collections.abc import Collection
from datetime import time
from typing import Any
from urllib.parse import parse_qsl, urlencode

from werkzeug.datastructures import MultiDict

from noticebar.core.times import clock_words
from noticebar.preferences.schema import Preferences, PreferencesPatch, QuietHours

#: Each control's value, by its name. A category's are `in_app:<category>`, `email:<category>`
#: and `channel:<channel>:<category>`.
Fields = dict[str, str]

_SUGGESTED_QUIET = QuietHours(start=22, end=7)
_QUIET = {"quiet", "quiet_start", "quiet_end"}
_HOURS = {str(hour): hour for hour in range(24)}
_SWITCH = {"on": True, "off": False}


def hours() -> list[tuple[int, str]]:
    return [(hour, clock_words(time(hour))) for hour in range(24)]


def fields_of(preferences: Preferences, channels: Collection[str]) -> Fields:
    quiet = preferences.quiet_hours or _SUGGESTED_QUIET
    fields = {
        "timezone": preferences.timezone or "",
        "digest_hour": str(preferences.digest_hour),
        "quiet": "on" if preferences.quiet_hours else "off",
        "quiet_start": str(quiet.start),
        "quiet_end": str(quiet.end),
    }
    for category, chosen in preferences.categories.items():
        fields[f"in_app:{category}"] = "on" if chosen.in_app else "off"
        fields[f"email:{category}"] = chosen.email
        for channel in channels:
            fields[f"channel:{channel}:{category}"] = "on" if chosen.channels[channel] else "off"
    return fields


def as_shown(fields: Fields) -> str:
    """The value of the form's field `shown`."""
    return urlencode(fields)


def submitted(form: MultiDict[str, str]) -> tuple[Fields, Fields]:
    """What the form showed, and what it holds now."""
    shown = dict(parse_qsl(form.get("shown", ""), keep_blank_values=True))
    # A checkbox that is off sends nothing, so a hidden "off" goes before each.
    return shown, {name: [value, *form.getlist(name)][-1] for name, value in shown.items()}


def patch_between(shown: Fields, now: Fields) -> PreferencesPatch:
    """Raises ValidationError. A value that no control offers is passed on, to be refused."""
    changed = {name: value for name, value in now.items() if value != shown[name]}
    patch: dict[str, Any] = {"categories": {}}
    for name, value in changed.items():
        control, colon, category = name.partition(":")
        choice = value if control == "email" else _SWITCH.get(value, value)
        if control == "channel":
            channel, _, category = category.partition(":")
            chosen = patch["categories"].setdefault(category, {})
            chosen.setdefault("channels", {})[channel] = choice
        elif colon:
            patch["categories"].setdefault(category, {})[control] = choice
    if "timezone" in changed:
        patch["timezone"] = changed["timezone"] or None
    if "digest_hour" in changed:
        patch["digest_hour"] = _HOURS.get(changed["digest_hour"], "")
    if now.get("quiet") == "on" and _QUIET & changed.keys():
        ends = ("start", "end")
        patch["quiet_hours"] = {end: _HOURS.get(now.get(f"quiet_{end}", "")) for end in ends}
    elif "quiet" in changed:
        patch["quiet_hours"] = None
    return PreferencesPatch.model_validate(patch)
