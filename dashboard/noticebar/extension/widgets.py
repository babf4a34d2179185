"""`noticebar` in templates."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any

from flask import has_request_context, request
from markupsafe import Markup
from sqlalchemy.exc import SQLAlchemyError

from noticebar.broadcasts.bar import bar_in_page, live_for_reading
from noticebar.core import assets, csrf, text, times, web
from noticebar.core.access import current_recipient
from noticebar.core.runtime import Runtime
from noticebar.core.translation import N_, _
from noticebar.db import once
from noticebar.db.failures import reason_of
from noticebar.extension import page_assets
from noticebar.extension.page_state import page_state
from noticebar.live.head import head_tags
from noticebar.notices.categories import category_label
from noticebar.preferences import seen_language

log = logging.getLogger("noticebar")
_FAILED = "noticebar.failed"
_ADMIN_SECTIONS = [
    ("noticebar.composer", N_("Broadcasts")),
    ("site_people", N_("People")),
    ("noticebar.log", N_("Delivery log")),
    ("noticebar.insights", N_("Insights")),
    ("noticebar.gallery", N_("Kinds")),
    ("noticebar.keys", N_("API keys")),
]


def _widget(render: Callable[..., Markup]) -> Callable[..., Markup]:
    """The host's page renders even when Noticebar is off, or its tables are out of reach."""

    @wraps(render)
    def guarded(widgets: "Widgets", *arguments: Any, **options: Any) -> Markup:
        if not widgets.enabled or not has_request_context() or _FAILED in request.environ:
            return Markup()
        try:
            return render(widgets, *arguments, **options)
        except SQLAlchemyError as error:
            request.environ[_FAILED] = True
            widgets.runtime.counts["render_failures", render.__name__] += 1
            log.error(
                "noticebar.%s() is left out: %s. If a table is missing, run "
                "`flask noticebar upgrade`.",
                render.__name__,
                reason_of(error),
            )
            return Markup()

    return guarded


class Widgets:
    # For Noticebar's own templates, and a host's overrides of them.
    asset = staticmethod(assets.asset_url)
    category_label = staticmethod(category_label)
    clock_words = staticmethod(times.clock_words)
    csrf_field = staticmethod(csrf.field)
    date_words = staticmethod(times.date_words)
    local_time = staticmethod(times.local_time)
    moment_words = staticmethod(times.moment_words)
    once_field = staticmethod(once.field)
    relative_time = staticmethod(times.relative_time)
    script = staticmethod(page_assets.script)
    shortened = staticmethod(text.shortened)
    styles = staticmethod(page_assets.styles)
    take_confirmation = staticmethod(web.take_confirmation)
    zone_city = staticmethod(times.zone_city)
    current_recipient = staticmethod(current_recipient)

    def __init__(self, current: Runtime) -> None:
        self.runtime = current
        self.enabled = current.settings.enabled
        self.base_template = current.settings.base_template

    def admin_sections(self) -> list[tuple[str, str]]:
        """The blueprint and label of each admin page that this app has."""
        return [
            (name, _(label))
            for name, label in _ADMIN_SECTIONS
            if name in self.runtime.app.blueprints
            and (self.enabled or not name.startswith("noticebar."))
        ]

    @_widget
    def head(self, nonce: str | None = None) -> Markup:
        page_assets.remember_nonce(nonce)
        if recipient := current_recipient():
            # The page still needs its script. The other widgets report the fault.
            with suppress(SQLAlchemyError):
                seen_language.note(recipient.id, page_state(recipient).seen_locale)
        return head_tags(recipient, nonce)

    @_widget
    def broadcasts(self) -> Markup:
        recipient = current_recipient()
        return bar_in_page(recipient, page_state(recipient).dismissals if recipient else None)

    @_widget
    def live_broadcasts(self) -> Markup:
        return live_for_reading(current_recipient())

    @_widget
    def banner(self) -> Markup:
        recipient = current_recipient()
        return page_state(recipient).waiting().banner(in_page=True) if recipient else Markup()

    @_widget
    def bell(self) -> Markup:
        recipient = current_recipient()
        return page_state(recipient).waiting().bell() if recipient else Markup()
