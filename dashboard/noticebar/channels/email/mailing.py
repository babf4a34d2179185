"""The outbox's callbacks for a digest: write it before each attempt, and close it after."""

from datetime import datetime
from functools import partial

from sqlalchemy import Connection

from noticebar.channels.email import contents, letter, settling
from noticebar.channels.email.models import Stage, d, digests
from noticebar.channels.email.schedule import after_quiet_hours
from noticebar.core import clock
from noticebar.core.runtime import runtime
from noticebar.db.database import after_commit
from noticebar.notices import history
from noticebar.outbox import started
from noticebar.outbox.addresses import deliverable
from noticebar.outbox.message import Message
from noticebar.outbox.models import MailState
from noticebar.outbox.outbox import Callbacks, Mail
from noticebar.preferences.store import Profile, profile_of


def address_of(user_id: str, profile: Profile) -> str | None:
    """The one that was given for the user, or else the host's."""
    if profile.email:
        return profile.email
    recipient = runtime().hooks.find_recipient(user_id)
    return recipient.email if recipient else None


def _write(mail: Mail) -> Message | datetime | None:
    now = clock.now()
    with runtime().database.read() as connection:
        digest = connection.execute(digests.select().where(d.id == mail.id)).first()
        profile = profile_of(connection, mail.user_id)
    if digest is None:
        return None
    if (morning := after_quiet_hours(now, profile)) > now:
        return morning
    if digest.closed_at:
        settling.settle(mail.user_id, mail.id)
        contents.take_back(mail.user_id, mail.id)
    with letter.on_the_site():
        given = address_of(mail.user_id, profile)
        address = deliverable(given or "")
        obstacle = "the user's address is not valid" if given else "the user has no e-mail address"
        held = contents.decide(
            mail.user_id,
            mail.id,
            digest.cadence,
            started.set_up_at(),
            None if address else obstacle,
        )
        if not address or not held.total:
            return None
        return letter.write(address, mail.user_id, digest.cadence, held, profile.zone)


def _close(connection: Connection, mail: Mail, state: MailState | None, answer: str) -> None:
    name, now = f"the {mail.purpose} {mail.id}", clock.now()
    if state is MailState.WAITING:
        # Once is enough: the outbox has the latest answer.
        if mail.attempts == 1:
            subject = (mail.user_id, None, None, None, None)
            history.record(connection, [subject], "mail_deferred", f"{name}: {answer}")
        return
    closed = {"stage": state, "closed_at": now, "due_at": now, "report": f"{name}: {answer}"}
    if state is MailState.SENT:
        closed["report"] = f"in {name}"
    elif state is None:
        closed |= {"stage": Stage.DROPPED, "period": None, "scheduled_at": now}
    connection.execute(digests.update().where(d.id == mail.id).values(closed))
    after_commit(connection, partial(settling.settle, mail.user_id, mail.id))


CALLBACKS = Callbacks(rebuild=_write, record=_close)
