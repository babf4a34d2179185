"""Rendering the composer's pages."""

from collections.abc import Mapping
from typing import Any

from flask import render_template
from markupsafe import Markup

from noticebar.broadcasts import dismissing, store, suggestions
from noticebar.broadcasts.composer.form import ComposerForm
from noticebar.broadcasts.composer.preview import preview_of
from noticebar.broadcasts.composer.translations import TranslationRow, languages_to_offer
from noticebar.broadcasts.models import NEVER, Broadcast, State
from noticebar.core import clock
from noticebar.core.rendering import render_fragment
from noticebar.preferences.zones import zones_to_offer

_ROWS_IN_OVERVIEW = 10


def render(template: str, **context: Any) -> str:
    return render_template(f"noticebar/broadcasts/composer/{template}.html", **context)


def fragment(template: str, **context: Any) -> Markup:
    return render_fragment(f"noticebar/broadcasts/composer/{template}.html", **context)


def with_form(form: ComposerForm, broadcast: Broadcast | None = None, **context: Any) -> str:
    """The page that edits `broadcast`, or the one for a new broadcast with the lists below."""
    return render(
        "edit" if broadcast else "index",
        form=form,
        broadcast=broadcast,
        preview=preview_of(form),
        suggestions=suggestions.for_field(form.tags.data or ""),
        languages=languages_to_offer(row.locale for row in form.rows),
        blank_row=TranslationRow(prefix="translations-NUMBER-"),
        zones=zones_to_offer(),
        now=clock.now(),
        **context | ({} if broadcast else overview()),
    )


def overview() -> dict[str, Any]:
    return lists({state: store.page(state=state, size=_ROWS_IN_OVERVIEW) for state in State})


def lists(pages: Mapping[State, store.Page]) -> dict[str, Any]:
    ids = [each.id for page in pages.values() for each in page.broadcasts]
    return {"pages": pages, "dismissals": dismissing.counts(ids), "never": NEVER}
