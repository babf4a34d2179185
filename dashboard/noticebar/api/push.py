"""A user's devices for web push, for a host that subscribes browsers itself."""

from datetime import datetime
from typing import Literal

from flask import Blueprint
from typing_extensions import TypedDict

from noticebar.api.access import Access
from noticebar.api.fields import fields_of
from noticebar.api.problems import Problem
from noticebar.channels.push import devices
from noticebar.channels.push.keys import key_pair
from noticebar.channels.push.subscription import Subscription
from noticebar.channels.push.views import site_name
from noticebar.notices.commands import RemoveDevices
from noticebar.notices.send import apply_now

bp = Blueprint("Web push", __name__)


class PushKey(TypedDict):
    key: str


class Device(TypedDict):
    id: str
    endpoint: str
    browser: str | None
    system: str | None
    created_at: datetime
    seen_at: datetime


class Devices(TypedDict):
    items: list[Device]


@bp.get("/push-key")
def get_push_key() -> PushKey:
    """Get the `applicationServerKey` with which a browser subscribes."""
    return PushKey(key=key_pair().public_key)


@bp.post("/users/<user_id>/push-subscriptions")
def add_device(user_id: str, body: Subscription) -> tuple[Device, Literal[200, 201]]:
    """Add a device, or renew it for 30 days."""
    device, is_new = devices.add(user_id, body, site=site_name())
    return fields_of(device, Device), 201 if is_new else 200


@bp.get("/users/<user_id>/push-subscriptions")
def list_devices(user_id: str) -> Devices:
    """List a user's devices."""
    return Devices(items=[fields_of(device, Device) for device in devices.of_user(user_id)])


@bp.delete("/users/<user_id>/push-subscriptions")
@Access(even_when_off=True)
def remove_devices(user_id: str) -> tuple[str, Literal[204]]:
    """Remove all of a user's devices, as after a change of password."""
    apply_now(RemoveDevices(user_id=user_id))
    return "", 204


@bp.delete("/users/<user_id>/push-subscriptions/<device_id>")
def remove_device(user_id: str, device_id: str) -> tuple[str, Literal[204]]:
    """Remove one device."""
    if not devices.remove(user_id, device_id):
        raise Problem(404, "This user has no device with that device_id.")
    return "", 204
