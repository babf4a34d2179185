"""What this package adds to an app."""

import logging

from flask import Flask, appcontext_pushed
from flask_login import user_logged_out

from noticebar.core.runtime import Runtime, runtime
from noticebar.core.wiring import Wiring
from noticebar.live import embed, handshake, polling
from noticebar.notices.send import disconnect

log = logging.getLogger("noticebar")


def _set_up(current: Runtime) -> None:
    embed.set_up(current)
    appcontext_pushed.connect(handshake.note_the_start, current.app)
    user_logged_out.connect(_close_their_sockets, current.app)


def _close_their_sockets(_app: Flask, **_details: object) -> None:
    # Flask-Login's id need not be the recipient's. While it signals, the user is still current.
    try:
        recipient = runtime().hooks.current_recipient()
    except Exception:
        log.exception("current_recipient failed at a sign-out, so the user's sockets stay open")
        return
    if recipient:
        disconnect(recipient.id)


WIRING = Wiring(blueprints=[polling.bp, handshake.bp, embed.bp], set_up=_set_up)
