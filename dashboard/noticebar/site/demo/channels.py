"""What the demo's stand-ins for a push service, a chat and a webhook's receiver have been sent."""

from datetime import datetime
from pathlib import Path

from flask import Blueprint, Flask, abort, request
from flask.typing import ResponseReturnValue
from pydantic import BaseModel
from standardwebhooks.webhooks import Webhook, WebhookVerificationError

from noticebar import Recipient
from noticebar.channels.own import OwnChannel
from noticebar.channels.push import local_service
from noticebar.core import clock
from noticebar.core.runtime import runtime
from noticebar.core.translation import N_, _
from noticebar.core.web import keep_private
from noticebar.deliveries.channel import register
from noticebar.deliveries.instant import Message
from noticebar.site.accounts.session import account_required
from noticebar.site.web import render_page

PUSH_FOLDER = "push"
_SHOWN = 15
# Not a site_blueprint: a webhook has a signature, and no CSRF token.
bp = Blueprint("site_channels", __name__)
bp.after_request(keep_private)


class Received(BaseModel):
    at: datetime
    to: str
    title: str
    body: str = ""


def add_chat(app: Flask) -> None:
    def to_chat(recipient: Recipient, message: Message) -> None:
        _keep("chat", recipient.id, message.title, message.body)

    register(app.extensions["noticebar"], OwnChannel("chat", N_("Chat"), to_chat))


@bp.post("/demo/webhook")
def webhook() -> ResponseReturnValue:
    secret = runtime().settings.webhook_secret or abort(404)
    try:
        event = Webhook(secret.get_secret_value()).verify(request.get_data(), dict(request.headers))
    except (WebhookVerificationError, ValueError):
        abort(401)
    _keep(
        "webhooks", event["data"].get("user_id", ""), event["type"], event["data"].get("kind", "")
    )
    return "", 204


@bp.get("/demo/channels")
@account_required
def index(me: Recipient) -> ResponseReturnValue:
    pushed = [
        Received.model_validate(each.payload | {"at": each.sent_at, "to": each.device})
        for each in local_service.received(runtime().settings.data_dir / PUSH_FOLDER)[:_SHOWN]
    ]
    received = {_("Push"): pushed, _("Chat"): _kept("chat"), _("Webhooks"): _kept("webhooks")}
    return render_page("demo/channels.html", received=received)


def _keep(channel: str, to: str, title: str, body: str) -> None:
    received = Received(at=clock.now(), to=to, title=title, body=body)
    with _file(channel).open("a", encoding="utf-8") as lines:
        lines.write(received.model_dump_json() + "\n")


def _kept(channel: str) -> list[Received]:
    _file(channel).touch()
    lines = _file(channel).read_bytes().splitlines()
    return [Received.model_validate_json(line) for line in reversed(lines[-_SHOWN:])]


def _file(channel: str) -> Path:
    return runtime().settings.data_dir / f"{channel}.jsonl"
