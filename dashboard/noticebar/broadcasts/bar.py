"""The broadcast bar. Pages, action responses, pushes and polls all get it from here."""

from collections import Counter
from collections.abc import Sequence
from hashlib import blake2b

from flask import request
from markupsafe import Markup, escape

from noticebar.broadcasts import cookie
from noticebar.broadcasts.dismissing import Dismissals, dismissals_of, lineup_of
from noticebar.broadcasts.revisions import Revision, hidden_tokens
from noticebar.broadcasts.schedule import Lineup, Membership, ScheduleCache
from noticebar.core import clock, embedding
from noticebar.core.recipient import Recipient
from noticebar.core.rendering import render_context, render_fragment
from noticebar.core.runtime import runtime
from noticebar.db.feed import Stamp

#: With more than this many, the bar and the centre link to a page of them all.
MAX_IN_A_PAGE = 12


def shared_bar(lineup: Lineup) -> Markup:
    """For every tab with this lineup. The script hides what is dismissed, or for other pages."""
    return _render(lineup.revisions, lineup.version, MAX_IN_A_PAGE, shared=True)


def own_bar(recipient: Recipient | None, dismissals: Dismissals, path: str | None = None) -> Markup:
    """Without what the recipient dismissed and, given a `path`, what is for other pages."""
    hidden = hidden_tokens(dismissals.dismissed) | _hidden_before_signing_in(recipient)
    lineup = lineup_of(recipient, dismissals)
    theirs = [each for each in lineup.revisions if each.token not in hidden]
    here = [each for each in theirs if path is None or each.is_on(path)]
    # The script needs the others when the address changes, so any whole bar replaces this one.
    version = lineup.version if len(here) == len(theirs) else 0
    return _render(here, version, _limit(), shared=False)


def bar_in_page(recipient: Recipient | None, read: Dismissals | None = None) -> Markup:
    """The recipient's own bar, and what they dismissed, for the script."""
    dismissals = read or dismissals_for(recipient)
    path = request.script_root + request.path
    html = own_bar(recipient, dismissals, path) + region_of(dismissals)
    if tokens := " ".join(sorted(_hidden_before_signing_in(recipient))):
        # It is no region, so no push takes it away.
        html += Markup('<span hidden data-nb-dismissed="{}"></span>').format(tokens)
    return html


def audience_of(recipient: Recipient | None, broadcasts_version: int) -> str:
    """For an ETag: it changes if the recipient's role or own tags give them other broadcasts."""
    membership = Membership.of(recipient)
    if not membership.tags:
        return membership.audience
    # Not a hash of the tags, which could be guessed from it.
    contents = runtime().service(ScheduleCache).get(broadcasts_version).lineup(membership).contents
    return (
        f"{membership.audience}-{blake2b(' '.join(contents).encode(), digest_size=8).hexdigest()}"
    )


def dismissals_for(recipient: Recipient | None) -> Dismissals:
    return dismissals_of(recipient.id) if recipient else cookie.in_this_browser()


def dismissals_region(recipient: Recipient | None) -> Markup:
    return region_of(dismissals_for(recipient))


def region_of(dismissals: Dismissals) -> Markup:
    tokens = escape(" ".join(sorted(hidden_tokens(dismissals.dismissed))))
    return Markup(
        f'<span hidden data-nb-region="dismissals" data-nb-stamp="{dismissals.stamp}" '
        f'data-nb-dismissed="{tokens}"></span>'
    )


def live_for_reading(recipient: Recipient | None, *, whole: bool = False) -> Markup:
    """The live broadcasts, dismissed or not, as a list with no buttons. Empty if there is none.

    Unless it is `whole`, it has only the first few, and none that is kept to certain pages.
    """
    live = [each for each in lineup_of(recipient).revisions if whole or not each.patterns]
    if not live:
        return Markup()
    revisions = _translated(live[: None if whole else _limit()])
    template = "noticebar/broadcasts/reading.html"
    return render_fragment(template, revisions=revisions, total=len(live))


def _hidden_before_signing_in(recipient: Recipient | None) -> set[str]:
    has_any = recipient and cookie.COOKIE in request.cookies
    return hidden_tokens(cookie.in_this_browser().dismissed) if has_any else set()


def _limit() -> int | None:
    # The embed's user has no session for the page of them all.
    return None if embedding.admission() else MAX_IN_A_PAGE


def _translated(revisions: Sequence[Revision]) -> list[Revision]:
    locale = render_context().locale
    return [each.translated(locale) for each in revisions]


def _first(revisions: Sequence[Revision], limit: int) -> list[Revision]:
    """Enough for every page to have its first `limit`: those for other pages take no place."""
    kept, counts = [], Counter[object]()
    for each in revisions:
        if counts[()] + (counts[each.patterns] if each.patterns else 0) < limit:
            counts[each.patterns] += 1
            kept.append(each)
    return kept


def _render(
    revisions: Sequence[Revision], version: int, limit: int | None, *, shared: bool
) -> Markup:
    kept = _first(revisions, limit) if limit else revisions
    return render_fragment(
        "noticebar/broadcasts/bar.html",
        revisions=_translated(kept),
        has_more=len(kept) < len(revisions),
        stamp=Stamp.of(version, clock.now()),
        shared=shared,
    )
