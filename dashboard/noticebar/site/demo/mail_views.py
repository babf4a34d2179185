"""What the demo's own mail server has received."""

import time

from flask import abort, request
from flask.typing import ResponseReturnValue

from noticebar import Recipient
from noticebar.core import clock
from noticebar.core.runtime import runtime
from noticebar.core.translation import _
from noticebar.db.once import once
from noticebar.deliveries.planning import send_now
from noticebar.outbox.inbox_server import Received, received
from noticebar.outbox.models import OutboxRow, State, outbox
from noticebar.outbox.preview import preview_response
from noticebar.preferences.models import EMAIL
from noticebar.preferences.store import profile_of
from noticebar.site.accounts.session import account_required
from noticebar.site.web import done, render_page, site_blueprint

MAIL_FOLDER = "mail"
_SECONDS_TO_WAIT = 10
bp = site_blueprint("mail")


@bp.get("/demo/mail")
@account_required
def index(me: Recipient) -> ResponseReturnValue:
    mails = _mails()
    shown = _chosen(mails) if mails else None
    return render_page("demo/mail.html", mails=mails, shown=shown)


@bp.get("/demo/mail/html")
@account_required
def html(me: Recipient) -> ResponseReturnValue:
    return preview_response(_chosen(_mails()).html)


@bp.post("/demo/mail/digest")
@once
@account_required
def digest(me: Recipient) -> ResponseReturnValue:
    before = len(_mails())
    send_now(me.id)
    _wait_for_background_work(me)
    if len(_mails()) > before:
        return done(_("Your digest has arrived."), ".index")
    if _is_quiet_for(me):
        return done(_("It is your quiet hours, so any digest waits until they end."), ".index")
    return done(_("Nothing was sent: no unread notice is waiting to be mailed."), ".index")


def _wait_for_background_work(me: Recipient) -> None:
    """It may have leased the digest first, and still be sending it."""
    leased = outbox.select().where(
        OutboxRow.user_id == me.id,
        OutboxRow.channel == EMAIL,
        OutboxRow.state == State.WAITING,
        OutboxRow.claim.is_not(None),
    )
    deadline = time.monotonic() + _SECONDS_TO_WAIT
    while time.monotonic() < deadline:
        with runtime().database.read() as connection:
            if not connection.execute(leased).first():
                return
        time.sleep(0.05)


def _is_quiet_for(me: Recipient) -> bool:
    now = clock.now()
    with runtime().database.read() as connection:
        return profile_of(connection, me.id).after_quiet_hours(now) > now


def _mails() -> list[Received]:
    return received(runtime().settings.data_dir / MAIL_FOLDER)


def _chosen(mails: list[Received]) -> Received:
    """The mail that the query names, or else the newest."""
    wanted = request.args.get("mail")
    found = next((mail for mail in mails if wanted in (None, mail.id)), None)
    return found or abort(404, _("There is no such mail."))
