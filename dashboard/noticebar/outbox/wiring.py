"""What this slice adds to an app."""

import logging
from importlib.util import find_spec

from noticebar.core.jobs import Job
from noticebar.core.runtime import Runtime
from noticebar.core.slices import Slice
from noticebar.outbox import outbox, started, store
from noticebar.outbox.setup import mail_setup

# Until the e-mail channel has moved onto `deliveries`.
_IS_OLD = find_spec("noticebar.deliveries") is None
log = logging.getLogger("noticebar")


def _set_up(current: Runtime) -> None:
    if not current.settings.enabled:
        return
    if mail_setup(current.settings):
        if _IS_OLD:
            started.note_start(current)
    elif current.settings.mail_from:
        log.warning("NOTICEBAR_MAIL_FROM is set but NOTICEBAR_SMTP_URL is not: no mail is sent")


SLICE = Slice(
    jobs=[Job("outbox-email", 2, outbox.send_mail)] * _IS_OLD
    + [Job("outbox-purge", 600, store.purge)],
    set_up=_set_up,
)
