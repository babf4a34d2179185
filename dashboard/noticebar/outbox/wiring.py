"""What this package adds to an app. Each channel gets its job from `sending.register`."""

import logging

from noticebar.core.jobs import Job
from noticebar.core.runtime import Runtime
from noticebar.core.settings import SetupError
from noticebar.core.wiring import Wiring
from noticebar.outbox import store
from noticebar.outbox.setup import NEEDS_PUBLIC_URL, mail_setup

log = logging.getLogger("noticebar")


def _check_settings(current: Runtime) -> None:
    settings = current.settings
    if not settings.enabled:
        return
    if mail_setup(settings) and not settings.public_url:
        raise SetupError(f"NOTICEBAR_SMTP_URL is set, so also set {NEEDS_PUBLIC_URL}")
    if settings.mail_from and not settings.smtp_url:
        log.warning("NOTICEBAR_MAIL_FROM is set but NOTICEBAR_SMTP_URL is not: no mail is sent")


WIRING = Wiring(jobs=[Job("outbox-purge", 600, store.purge)], set_up=_check_settings)
