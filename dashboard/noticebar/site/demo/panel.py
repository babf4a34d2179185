"""The buttons under the demo's dashboard."""

import time
from datetime import timedelta

from flask import abort, request
from flask.typing import ResponseReturnValue

from noticebar import Actor, Recipient, notify, resolve, update
from noticebar.core import clock
from noticebar.core.ids import new_id
from noticebar.core.translation import _
from noticebar.notices.kinds import all_kinds
from noticebar.notices.views import regions_or_redirect
from noticebar.site.accounts import people
from noticebar.site.accounts.session import account_required
from noticebar.site.demo.samples import ALAN, GRACE, MARY
from noticebar.site.projects import invite_notices, invites, projects
from noticebar.site.web import site_blueprint

BURST = 40
_TERMS = "terms"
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
        key = _TERMS if kind.sticky else None
        notify(me.id, kind.name, kind.example, key=key, actor=Actor(ALAN.id, ALAN.name))
    return regions_or_redirect(me, _("Sent. The bell has what the banner has no room for."))


@bp.post("/demo/burst")
@account_required
def send_burst(me: Recipient) -> ResponseReturnValue:
    for number in range(1, BURST + 1):
        data = {
            "title": _("New comments on %(project)s", project="Thesis draft"),
            "body": _("%(name)s commented on page %(page)s", name="Mary", page=number),
        }
        notify(me.id, "message", data, group_key="comments:thesis")
        # Slow enough to watch it count.
        time.sleep(0.02)
    return regions_or_redirect(
        me, _("%(count)s events with one group key make one notice.", count=BURST)
    )


@bp.post("/demo/twice")
@account_required
def send_twice(me: Recipient) -> ResponseReturnValue:
    data = {
        "title": _("Payment received"),
        "body": _("Reported twice, shown once."),
        "level": "success",
    }
    event = f"payment:{new_id()}"
    first, second = (notify(me.id, "message", data, dedupe_key=event).status for _time in range(2))
    return regions_or_redirect(
        me, _("One event, sent twice: “%(first)s”, then “%(second)s”.", first=first, second=second)
    )


@bp.post("/demo/followers")
@account_required
def send_followers(me: Recipient) -> ResponseReturnValue:
    for name in ("Emmy Noether", "Kurt Gödel", MARY.name, ALAN.name, GRACE.name, GRACE.name):
        notify(me.id, "followed", group_key="followers", actor=Actor(name, name))
    return regions_or_redirect(me, _("Six events from five people make one notice."))


@bp.post("/demo/progress")
@account_required
def send_progress(me: Recipient) -> ResponseReturnValue:
    key, exporting = f"export:{new_id()}", {"title": _("Exporting your project")}
    notify(me.id, "message", exporting | {"progress": 0}, key=key)
    for step in range(1, 10):
        time.sleep(0.3)
        update(key, exporting | {"progress": step / 10}, user_id=me.id)
    update(key, {"title": _("Your export is ready"), "level": "success"}, user_id=me.id)
    return regions_or_redirect(me)


@bp.post("/demo/later")
@account_required
def send_later(me: Recipient) -> ResponseReturnValue:
    reminder = {"title": _("Your trial ends tomorrow")}
    notify(me.id, "message", reminder, send_at=clock.now() + timedelta(seconds=10))
    return regions_or_redirect(me, _("Scheduled. It arrives in ten seconds."))


@bp.post("/demo/terms")
@account_required
def send_terms(me: Recipient) -> ResponseReturnValue:
    notify(me.id, "new_terms", key=_TERMS)
    return regions_or_redirect(me)


@bp.post("/demo/terms/accept")
@account_required
def accept_terms(me: Recipient) -> ResponseReturnValue:
    resolve(_TERMS, user_id=me.id)
    return regions_or_redirect(me)
