"""The broadcast bar. Pages, action responses, pushes and polls all get it from here."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from flask import request
from markupsafe import Markup

from noticebar.broadcasts import cookie
from noticebar.broadcasts.dismissing import Dismissals, dismissals_of
from noticebar.broadcasts.revisions import hidden_tokens
from noticebar.broadcasts.schedule import Lineup, Readers, audience_of, lineup_for
from noticebar.core import csrf, shelf_life
from noticebar.core.recipient import Recipient
from noticebar.core.runtime import Runtime, runtime
from noticebar.core.times import relative_words
from noticebar.core.web import render_fragment
from noticebar.db.feed import Stamp

__all__ = [
    "Bar",
    "Readers",
    "audience_of",
    "bar_for",
    "bar_in_page",
    "dismissals_region",
    "live_for_reading",
    "region_of",
]

# An admin's text is escaped, so it cannot hold this.
_CSRF_SLOT = Markup("<!--csrf-->")


@dataclass(frozen=True)
class Bar:
    """All live broadcasts of an audience. The script leaves out what its reader dismissed."""

    html: Markup
    stamp: Stamp
    changes_at: datetime | None


def bar_for(audience: Readers) -> Bar:
    lineup = lineup_for(audience)
    return Bar(_html(lineup, ()).replace(_CSRF_SLOT, ""), lineup.stamp, lineup.changes_at)


def bar_in_page(recipient: Recipient | None) -> Markup:
    """The bar without what its reader dismissed, and the list of that for the script."""
    theirs = _dismissals(recipient)
    hidden, lists = hidden_tokens(theirs.dismissed), region_of(theirs)
    if recipient and cookie.COOKIE in request.cookies:
        # What they dismissed before signing in. It is no region, so no push takes it away.
        before = hidden_tokens(cookie.in_this_browser().dismissed)
        hidden |= before
        lists += Markup(f'<span hidden data-nb-dismissed="{" ".join(sorted(before))}"></span>')
    html = _html(lineup_for(audience_of(recipient), theirs.broadcasts_version), hidden)
    if _CSRF_SLOT in html:
        html = html.replace(_CSRF_SLOT, csrf.field())
    return html + lists


def dismissals_region(recipient: Recipient | None) -> Markup:
    return region_of(_dismissals(recipient))


def region_of(dismissals: Dismissals) -> Markup:
    tokens = " ".join(sorted(hidden_tokens(dismissals.dismissed)))
    return Markup(
        f'<span hidden data-nb-region="dismissals" data-nb-stamp="{dismissals.stamp}" '
        f'data-nb-dismissed="{tokens}"></span>'
    )


def live_for_reading(recipient: Recipient | None) -> Markup:
    """The live broadcasts, dismissed or not, as a list with no buttons. Empty if there is none."""
    showings = lineup_for(audience_of(recipient)).showings
    if not showings:
        return Markup()
    return render_fragment("noticebar/broadcasts/reading.html", showings=showings)


def _dismissals(recipient: Recipient | None) -> Dismissals:
    return dismissals_of(recipient.id) if recipient else cookie.in_this_browser()


def _html(lineup: Lineup, hidden: Collection[str]) -> Markup:
    shelf_life.ends_at(lineup.changes_at)
    shown = tuple(each.token for each in lineup.showings if each.token not in hidden)
    countdowns = tuple(
        relative_words(each.broadcast.work_starts_at)
        for each in lineup.showings
        if each.broadcast.work_starts_at and not each.in_progress
    )
    return runtime().service(_renderer)(lineup, shown, request.script_root, countdowns)


def _renderer(_runtime: Runtime) -> Callable[..., Markup]:
    # The arguments are all that the HTML depends on.
    @lru_cache(maxsize=128)
    def render(lineup: Lineup, shown: tuple[str, ...], _root: str, _countdowns: object) -> Markup:
        showings = [each for each in lineup.showings if each.token in shown]
        return render_fragment(
            "noticebar/broadcasts/bar.html",
            showings=showings,
            stamp=lineup.stamp,
            csrf_field=_CSRF_SLOT,
        )

    return render
