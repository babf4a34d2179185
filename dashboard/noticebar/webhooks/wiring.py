"""What this package adds to an app."""

from noticebar.core.jobs import Job
from noticebar.core.runtime import Runtime
from noticebar.core.wiring import Wiring
from noticebar.notices import history
from noticebar.outbox import sending
from noticebar.webhooks import events
from noticebar.webhooks.channel import Webhooks
from noticebar.webhooks.endpoint import endpoint_of


def _set_up(current: Runtime) -> None:
    if current.settings.enabled and (endpoint := endpoint_of(current.settings)):
        sending.register(current, Webhooks(endpoint))
        events.switch_on(current)
        history.purging.connect(events.queue_webhooks)


WIRING = Wiring(jobs=[Job("webhooks", 1, events.queue_webhooks)], set_up=_set_up)
