"""What the banner, the popover and the centre need to render notices."""

from dataclasses import replace
from datetime import datetime

from flask import url_for

from noticebar.notices.models import Notice
from noticebar.notices.wording import Wording, wording_for


def actions_url() -> str:
    """Where every action's address starts: one url_for() in place of one for each button."""
    return url_for("noticebar.notices.read_all").rpartition("/")[0]


def latest_events(notice: Notice) -> list[tuple[datetime, Wording]]:
    """The events that a collapsed notice still holds, newest first, each worded on its own."""
    if not notice.earlier:
        return []
    single = replace(notice, count=1)
    events = [(notice.updated_at, notice.data), *notice.earlier]
    return [(at, wording_for(single, data)) for at, data in events]
