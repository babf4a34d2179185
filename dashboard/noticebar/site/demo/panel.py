"""The buttons under the demo's dashboard."""

import time

from flask import abort, request
from flask.typing import ResponseReturnValue

from noticebar import Recipient, notify
from noticebar.core.ids import new_id
from noticebar.core.translation import _
from noticebar.notices.kinds import all_kinds
from noticebar.notices.views import regions_or_redirect
from noticebar.site.accounts import people
from noticebar.site.accounts.session import account_required
from noticebar.site.demo.samples import GRACE
from noticebar.site.projects import invite_notices, invites, projects
from noticebar.site.web import site_blueprint

BURST = 40
bp = site_blueprint("panel")


@bp.app_template_global()
def demo_kinds() -> list[tuple[str, str]]:
    """Each kind's name and label, with `message` first."""
    labels = {
        name: name.removeprefix("notification_").replace("_", " ").capitalize()
        for name in all_kinds()
    }
    return sorted(labels.items(), key=lambda kind: (kind[0] != "message", kind[1]))


@bp.post("/demo/kind")
@account_required
def send_kind(me: Recipient) -> ResponseReturnValue:
    kind = all_kinds().get(request.form.get("kind", "")) or abort(400, _("There is no such kind."))
    inviter = people.find_recipient(GRACE.id)
    if kind.name == invite_notices.KIND and inviter and inviter != me:
        # A real invitation, so that its button works.
        project = projects.create(inviter.id, kind.example["projectName"])
        invites.send(inviter.id, project.id, me.email or "")
    else:
        notify(me.id, kind.name, kind.example)
    return regions_or_redirect(me, _("Sent. The bell has what the banner has no room for."))


@bp.post("/demo/burst")
@account_required
def send_burst(me: Recipient) -> ResponseReturnValue:
    for number in range(1, BURST + 1):
        data = {"title": "New comments on Thesis draft", "body": f"Mary commented on page {number}"}
        notify(me.id, "message", data, group_key="comments:thesis")
        # Slow enough to watch it count.
        time.sleep(0.02)
    return regions_or_redirect(
        me, _("%(count)s events with one group key make one notice.", count=BURST)
    )


@bp.post("/demo/twice")
@account_required
def send_twice(me: Recipient) -> ResponseReturnValue:
    data = {"title": "Payment received", "body": "Reported twice, shown once.", "level": "success"}
    event = f"payment:{new_id()}"
    first, second = (notify(me.id, "message", data, dedupe_key=event).status for _time in range(2))
    return regions_or_redirect(
        me, _("One event, sent twice: “%(first)s”, then “%(second)s”.", first=first, second=second)
    )
