"""The banner and the bell. Pages, action responses, pushes and polls all get them from here."""

from dataclasses import dataclass

from flask import request
from markupsafe import Markup

from noticebar.core import clock, csrf, htmx
from noticebar.core.rendering import render_fragment
from noticebar.core.runtime import runtime
from noticebar.core.text import cut
from noticebar.notices import feedback, unread
from noticebar.notices.models import Notice
from noticebar.notices.rendering import actions_url, latest_events
from noticebar.notices.wording import wording_of

_ANNOUNCED_LENGTH = 200


@dataclass(frozen=True)
class Waiting:
    """What waits for one user, read at one moment."""

    summary: unread.Summary
    in_banner: list[Notice]
    #: What a screen reader is told, if it is newer than the tab's state.
    newest: Notice | None

    def banner(self, *, in_page: bool = False) -> Markup:
        """Only a page's own forms carry the token. The script adds it to those that come later."""
        # The centre lists these notices itself, even if the host's layout has a banner.
        if in_page and request.endpoint == "noticebar.centre.index":
            return Markup()
        said = feedback.take() if in_page else Markup()
        return said + render_fragment(
            "noticebar/notices/banner.html",
            summary=self.summary,
            shown=[(each, wording_of(each), latest_events(each)) for each in self.in_banner],
            actions_url=actions_url() if self.in_banner else None,
            csrf_field=csrf.field() if in_page and self.in_banner else "",
        )

    def bell(self) -> Markup:
        newest = self.newest
        return render_fragment(
            "noticebar/notices/bell.html",
            summary=self.summary,
            newest=newest,
            newest_title=newest and cut(wording_of(newest).plain_title, _ANNOUNCED_LENGTH),
        )

    def regions(self) -> Markup:
        return htmx.region("banner", self.banner()) + htmx.region("bell", self.bell())


def waiting_for(user_id: str, *, announce: bool = True) -> Waiting:
    with runtime().database.read() as connection:
        return Waiting(*unread.read(connection, user_id, clock.now(), with_newest=announce))
