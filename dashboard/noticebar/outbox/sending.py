"""The job that empties the outbox. It holds no database connection while it talks SMTP."""

import logging
import smtplib
import time
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy.exc import OperationalError

from noticebar.core import clock, jobs
from noticebar.core.runtime import Runtime, runtime
from noticebar.db import feed
from noticebar.outbox import health, outbox, smtp
from noticebar.outbox.message import Message, as_bytes
from noticebar.outbox.models import MailState
from noticebar.outbox.outbox import Mail
from noticebar.outbox.setup import MailSetup, mail_setup

log = logging.getLogger("noticebar")
#: With waits that double from a minute up to an hour, these last about three days.
MAX_ATTEMPTS = 78
# The rest of the lease outlasts every timeout of one message.
_RENEW_AFTER = timedelta(minutes=1)
_DATABASE_PATIENCE_SECONDS = 60


@dataclass
class _Worker:
    runtime: Runtime
    has_tried: bool = False


def send_due() -> int:
    """Send what is due, as far as the cap allows. Says how many the server took."""
    setup = mail_setup(runtime().settings)
    sent = 0
    try:
        # The connection comes first, so a server that is down costs no message an attempt.
        while setup and _is_worth_connecting():
            with smtp.connected(setup) as client:
                while smtp.is_open(client):
                    jobs.pause_between_batches()
                    if (mail := outbox.claim()) is None:
                        _note_that_it_works(unless_mail_is_due=True)
                        return sent
                    sent += _attempt(client, setup, mail)
    except (smtp.Unreachable, smtp.SetupRefused) as error:
        health.report_trouble(str(error), paused=isinstance(error, smtp.SetupRefused))
    return sent


def _is_worth_connecting() -> bool:
    worker = runtime().service(_Worker)
    with runtime().database.read() as connection:
        state = health.read(connection)
        if state.trouble:
            # A process that has just started may have been given the right password.
            worth_it = not worker.has_tried or state.next_try_at <= clock.now()
        else:
            worth_it = outbox.has_due(connection)
        worth_it = worth_it and outbox.is_under_the_cap(connection)
    worker.has_tried |= worth_it
    return worth_it


def _note_that_it_works(*, unless_mail_is_due: bool = False) -> None:
    with runtime().database.read() as connection:
        if not health.read(connection).trouble:
            return
        # Only a message shows whether the sender is accepted.
        if unless_mail_is_due and outbox.has_due(connection):
            return
    health.report_recovery()


def _attempt(client: smtplib.SMTP, setup: MailSetup, mail: Mail) -> bool:
    claimed_at = clock.now()
    try:
        # A context of its own, whose end returns any connection that a host's hook took.
        with runtime().app.app_context():
            message = outbox.callbacks_for(mail.purpose).rebuild(mail)
        content = as_bytes(message, mail.id, setup) if isinstance(message, Message) else b""
    except Exception as error:
        log.exception("The mail %s could not be written", mail.id)
        _defer(mail, f"it could not be written ({type(error).__name__}); see the server's log")
        return False
    if message is None:
        _record(mail, None, "")
    elif isinstance(message, datetime):
        _put_back(mail, message, attempted_at=None)
    elif _still_holds(mail, claimed_at):
        return _send(client, setup.sender, mail, message.to, content)
    return False


def _send(client: smtplib.SMTP, sender: str, mail: Mail, address: str, content: bytes) -> bool:
    taken = False
    try:
        answer = smtp.send(client, sender, address, content)
    except smtp.SetupRefused:
        _put_back(mail, clock.now())
        raise
    except smtp.Deferred as error:
        _defer(mail, str(error), address=address)
    except smtp.Refused as error:
        _record(mail, MailState.REFUSED, str(error), address=address)
    else:
        taken = _record(mail, MailState.SENT, answer, address=address)
    _note_that_it_works()
    return taken


def _still_holds(mail: Mail, claimed_at: datetime) -> bool:
    if clock.now() - claimed_at < _RENEW_AFTER:
        return True
    with runtime().database.write() as connection:
        return outbox.change(connection, mail, due_at=clock.now() + outbox.LEASE)


def _put_back(mail: Mail, until: datetime, **values: Any) -> None:
    """It was not this message's fault, so it does not count as an attempt."""
    with runtime().database.write() as connection:
        outbox.change(
            connection, mail, due_at=until, claim=None, attempts=mail.attempts - 1, **values
        )


def _defer(mail: Mail, answer: str, **values: Any) -> None:
    if mail.attempts >= MAX_ATTEMPTS:
        _record(mail, MailState.FAILED, answer, **values)
    else:
        wait = timedelta(minutes=min(2 ** (mail.attempts - 1), 60))
        _record(mail, MailState.WAITING, answer, due_at=clock.now() + wait, **values)


def _record(mail: Mail, state: MailState | None, answer: str, **values: Any) -> bool:
    if state is not MailState.WAITING:
        values |= {"due_at": None, "content": None}
    values |= {"state": state, "answer": answer, "claim": None}
    if state:
        runtime().counts["mails", "deferred" if state is MailState.WAITING else state] += 1
    deadline = time.monotonic() + _DATABASE_PATIENCE_SECONDS
    while True:
        try:
            with runtime().database.write() as connection:
                # The user's lock comes first, or an erasure could deadlock with this or miss a row.
                feed.mark_changed(connection, [mail.user_id])
                if state:
                    held = outbox.change(connection, mail, **values)
                else:
                    held = outbox.remove(connection, mail)
                if held:
                    outbox.callbacks_for(mail.purpose).record(connection, mail, state, answer)
            return held
        except OperationalError:
            # A message that went out unrecorded would go again, so sit out a lock or a restart.
            if state is not MailState.SENT or time.monotonic() > deadline:
                raise
            time.sleep(1)
