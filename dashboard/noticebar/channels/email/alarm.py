"""Tells the admins, in the bar on every page, that no mail is leaving. Mail itself cannot."""

from contextlib import suppress

from flask import Flask, url_for

from noticebar.broadcasts import store
from noticebar.channels.email.letter import on_the_site

# One id, so that any number of workers raise one broadcast.
BROADCAST_ID = b"mail trouble".hex()


def raise_alarm(_app: Flask) -> None:
    with on_the_site():
        log_url = url_for("noticebar.log.index")
    warning = store.NewBroadcast(
        title="No mail is being sent",
        message=f"It waits in the outbox, and none is lost. [See why]({log_url}).",
        level="warning",
        audience="admins",
    )
    with suppress(store.Conflict):
        store.create(warning, broadcast_id=BROADCAST_ID)


def end_alarm(_app: Flask) -> None:
    with suppress(store.NoSuchBroadcast):
        store.delete(BROADCAST_ID)
