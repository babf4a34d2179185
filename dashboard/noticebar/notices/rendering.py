"""What the banner, the popover and the centre need to draw notices."""

import re
from dataclasses import replace
from datetime import datetime
from typing import Any

from flask import url_for
from jinja2 import Environment
from jinja2.ext import Extension
from markupsafe import Markup

from noticebar.core.runtime import Runtime, runtime
from noticebar.notices.models import Notice
from noticebar.notices.wording import Wording, wording_for


class _Unindent(Extension):
    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return re.sub(r"(?m)^[ \t]+", "", source)


def _compact_environment(current: Runtime) -> Environment:
    # These fragments are pushed, so their layout is taken out once, as they are compiled.
    return current.app.jinja_env.overlay(trim_blocks=True, extensions=[_Unindent], cache_size=50)


def draw(template: str, **context: Any) -> Markup:
    """Render without the host's context processors: a fragment is also drawn with no reader."""
    environment = runtime().service(_compact_environment)
    return Markup(environment.get_template(f"noticebar/notices/{template}").render(context))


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
