"""The broadcast bar. Pages, action responses, pushes and polls all get it from here."""

from datetime import datetime
from typing import NamedTuple

from markupsafe import Markup

from noticebar.broadcasts import cookie
from noticebar.broadcasts.dismissing import Dismissals, dismissals_of
from noticebar.broadcasts.models import Audience
from noticebar.broadcasts.revisions import hidden_tokens
from noticebar.broadcasts.schedule import Lineup, audience_of, lineup_for
from noticebar.core import clock
from noticebar.core.recipient import Recipient
from noticebar.core.rendering import render_fragment
from noticebar.db.feed import Stamp

__all__ = ["audience_of"]

#: With more than this many, the bar and the centre link to a page of them all.
MAX_IN_A_PAGE = 12


class Bar(NamedTuple):
    """The bar of a whole audience. The script leaves out what its recipient dismissed."""

    html: Markup
    stamp: Stamp
    changes_at: datetime | None


def bar_for(audience: Audience) -> Bar:
    lineup = lineup_for(audience)
    return Bar(_render(lineup, set(), shared=True), lineup.stamp, lineup.changes_at)


def own_bar(recipient: Recipient | None, dismissals: Dismissals) -> Markup:
    """The bar without what the recipient dismissed."""
    hidden = hidden_tokens(dismissals.dismissed) | _hidden_before_signing_in(recipient)
    lineup = lineup_for(audience_of(recipient), dismissals.broadcasts_version)
    return _render(lineup, hidden, shared=False)


def bar_in_page(recipient: Recipient | None) -> Markup:
    """The recipient's own bar, and what they dismissed, for the script."""
    dismissals = dismissals_for(recipient)
    html = own_bar(recipient, dismissals) + region_of(dismissals)
    if tokens := " ".join(sorted(_hidden_before_signing_in(recipient))):
        # It is no region, so no push takes it away.
        html += Markup('<span hidden data-nb-dismissed="{}"></span>').format(tokens)
    return html


def dismissals_for(recipient: Recipient | None) -> Dismissals:
    return dismissals_of(recipient.id) if recipient else cookie.in_this_browser()


def dismissals_region(recipient: Recipient | None) -> Markup:
    return region_of(dismissals_for(recipient))


def region_of(dismissals: Dismissals) -> Markup:
    return Markup(
        '<span hidden data-nb-region="dismissals" data-nb-stamp="{}" data-nb-dismissed="{}"></span>'
    ).format(str(dismissals.stamp), " ".join(sorted(hidden_tokens(dismissals.dismissed))))


def live_for_reading(recipient: Recipient | None, limit: int | None = MAX_IN_A_PAGE) -> Markup:
    """The live broadcasts, dismissed or not, as a list with no buttons. Empty if there is none."""
    live = lineup_for(audience_of(recipient)).revisions
    if not live:
        return Markup()
    template = "noticebar/broadcasts/reading.html"
    return render_fragment(template, revisions=live[:limit], total=len(live))


def _hidden_before_signing_in(recipient: Recipient | None) -> set[str]:
    return hidden_tokens(cookie.in_this_browser().dismissed) if recipient else set()


def _render(lineup: Lineup, hidden: set[str], *, shared: bool) -> Markup:
    revisions = [each for each in lineup.revisions if each.token not in hidden]
    return render_fragment(
        "noticebar/broadcasts/bar.html",
        revisions=revisions[:MAX_IN_A_PAGE],
        has_more=len(revisions) > MAX_IN_A_PAGE,
        # A recipient's own bar replaces the shared one, whichever process rendered that.
        stamp=lineup.stamp if shared else Stamp.of(lineup.stamp.version, clock.now()),
        shared=shared,
    )
