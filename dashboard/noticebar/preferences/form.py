"""The preferences form. It carries what it showed, so that only what the user changed is saved."""

from typing import Any
from urllib.parse import parse_qsl, urlencode

from werkzeug.datastructures import MultiDict

from noticebar.preferences.schema import Preferences, PreferencesPatch, QuietHours

#: Each control's value, by its name. A category's are `in_app:<category>` and `email:<category>`.
Fields = dict[str, str]

_SUGGESTED_QUIET = QuietHours(start=22, end=7)
_QUIET = {"quiet", "quiet_start", "quiet_end"}
_HOURS = {str(hour): hour for hour in range(24)}
_SWITCH = {"on": True, "off": False}


def fields_of(preferences: Preferences) -> Fields:
    quiet = preferences.quiet_hours or _SUGGESTED_QUIET
    fields = {
        "timezone": preferences.timezone or "",
        "digest_hour": str(preferences.digest_hour),
        "quiet": "on" if preferences.quiet_hours else "off",
        "quiet_start": str(quiet.start),
        "quiet_end": str(quiet.end),
    }
    for category, channels in preferences.categories.items():
        fields[f"in_app:{category}"] = "on" if channels.in_app else "off"
        fields[f"email:{category}"] = channels.email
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
        channel, colon, category = name.partition(":")
        if colon:
            choice = _SWITCH.get(value, value) if channel == "in_app" else value
            patch["categories"].setdefault(category, {})[channel] = choice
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
