"""What a page and the service worker ask of the server."""

import re
from contextlib import suppress
from typing import Annotated, TypeVar
from urllib.parse import urlsplit

import sqlalchemy as sa
from flask import Blueprint, Response, abort, jsonify, redirect, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, Field, StringConstraints, ValidationError

from noticebar.channels.push import devices
from noticebar.channels.push.keys import key_pair
from noticebar.channels.push.payload import SUMMARY, read_token
from noticebar.channels.push.subscription import Subscription
from noticebar.core import clock
from noticebar.core.access import current_recipient, recipient_required
from noticebar.core.folders import STATIC
from noticebar.core.ids import IdConverter
from noticebar.core.recipient import Recipient
from noticebar.core.runtime import runtime
from noticebar.core.translation import _
from noticebar.core.web import confirm, limit_body, pages_blueprint, require_enabled
from noticebar.db.prepared import values_for
from noticebar.notices import follows, inbox
from noticebar.notices.models import AWAKE, UNEXPIRED, UNREAD, NoticeRow

bp = pages_blueprint("push")
#: The worker has no page, and so no CSRF token. On an embedding site it has no cookie either.
worker_bp = Blueprint("push_worker", __name__)
Body = TypeVar("Body", bound=BaseModel)
# Most browsers claim to be the later ones too, so the first match counts.
_BROWSERS = {
    "Edg": "Edge",
    "OPR/": "Opera",
    "SamsungBrowser/": "Samsung Internet",
    "Firefox/": "Firefox",
    "Chrome/": "Chrome",
    "Safari/": "Safari",
}
_SYSTEMS = {
    "Android": "Android",
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Windows": "Windows",
    "CrOS": "ChromeOS",
    "Macintosh": "macOS",
    "Linux": "Linux",
}


class _Check(BaseModel):
    #: Knowing it shows that the page is on the device.
    endpoint: Annotated[str, StringConstraints(pattern="^[!-~]+$")]
    is_subscribed: bool = True
    #: Those of the notifications that the device shows.
    tags: Annotated[list[str], Field(max_length=500)] = []


@bp.get("/push/key")
@recipient_required
def key(recipient: Recipient) -> Response:
    return jsonify(key=key_pair().public_key)


@bp.post("/push/devices")
@recipient_required
def add(recipient: Recipient) -> Response:
    agent = request.user_agent.string
    browser, system = (
        next((name for sign, name in names.items() if sign in agent), None)
        for names in (_BROWSERS, _SYSTEMS)
    )
    subscription = _body(Subscription, _("This site cannot send to this browser’s push service."))
    device, _is_new = devices.add(
        recipient.id, subscription, site=site_name(), browser=browser, system=system
    )
    return jsonify(device=device.id)


@bp.post("/push/devices/<noticebar_id:device_id>/remove")
@recipient_required
def remove(device_id: str, recipient: Recipient) -> ResponseReturnValue:
    devices.remove(recipient.id, device_id)
    confirm(_("That device gets no more notifications."))
    return redirect(url_for("noticebar.preferences.index"), 303)


@bp.post("/push/check")
def check() -> Response:
    """A page renews its device, or removes it if its user is no longer the one signed in."""
    sent = _body(_Check, _("This page is out of date. Reload it, then try again."))
    recipient, device = current_recipient(), devices.with_endpoint(sent.endpoint)
    if device and recipient and device.user_id == recipient.id and sent.is_subscribed:
        devices.renew(device)
        return jsonify(is_on=True, outdated=_outdated(recipient.id, sent.tags))
    if device:
        devices.remove(device.user_id, device.id)
    return jsonify(is_on=False)


@worker_bp.get("/push-worker.js")
def script() -> Response:
    """Its address is fixed, since the browser looks there for each new release."""
    headers = {"Cache-Control": "no-cache", "Cross-Origin-Resource-Policy": "cross-origin"}
    source = (STATIC / "js" / "push-worker.js").read_bytes()
    return Response(source, mimetype="text/javascript", headers=headers)


@worker_bp.post("/push/followed")
def followed() -> ResponseReturnValue:
    require_enabled()
    limit_body(1024)
    token = request.get_data(as_text=True)
    device, notice_id, version = read_token(token) or abort(404)
    with suppress(inbox.NoSuchNotice):
        follows.follow(device.user_id, notice_id, version, in_app=False)
    return "", 204


def site_name() -> str:
    return urlsplit(request.host_url).hostname or "localhost"


def _body(model: type[Body], complaint: str) -> Body:
    try:
        return model.model_validate_json(request.get_data())
    except ValidationError:
        abort(Response(complaint, 400, mimetype="text/plain"))


def _outdated(user_id: str, tags: list[str]) -> list[str]:
    notice_ids = {tag for tag in tags if re.fullmatch(IdConverter.regex, tag)}
    waiting = sa.select(NoticeRow.id).where(NoticeRow.user_id == user_id, UNREAD, UNEXPIRED, AWAKE)
    now = values_for(now=clock.now())
    with runtime().database.read() as connection:
        still = connection.scalars(waiting.where(NoticeRow.id.in_(notice_ids)), now)
        outdated = notice_ids - set(still)
        if SUMMARY in tags and not connection.scalar(waiting.limit(1), now):
            outdated.add(SUMMARY)
    return sorted(outdated)
