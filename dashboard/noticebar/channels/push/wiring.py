"""What this package adds to an app."""

from noticebar.channels.push import devices, views
from noticebar.channels.push.channel import Push
from noticebar.core.jobs import Job
from noticebar.core.runtime import Runtime
from noticebar.core.wiring import Wiring
from noticebar.deliveries.channel import register
from noticebar.notices.signals import removing_devices


def set_up(current: Runtime) -> None:
    register(current, Push())
    removing_devices.connect(devices.remove_all)
    current.app.add_template_global(devices.of_user, "nb_push_devices")


WIRING = Wiring(
    blueprints=[views.bp, views.worker_bp],
    jobs=[Job("push-purge", 600, devices.purge)],
    set_up=set_up,
)
