"""The channel: one request to a push service for each of the user's devices."""

import random
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from hashlib import sha256
from urllib.parse import urlsplit

import urllib3
from sqlalchemy import Connection
from urllib3.exceptions import HTTPError, InvalidHeader

from noticebar.channels.push import devices
from noticebar.channels.push.devices import Device
from noticebar.channels.push.keys import key_pair, sealed
from noticebar.channels.push.payload import payload_of, tag_of
from noticebar.channels.push.subscription import NOT_ALLOWED, is_allowed
from noticebar.core import clock
from noticebar.core.runtime import runtime
from noticebar.core.translation import N_
from noticebar.deliveries.instant import InstantChannel, Message
from noticebar.outbox.channel import Deferred, Fault, Item, Undeliverable
from noticebar.outbox.setup import mail_setup

#: How long a push service keeps a message for a device that is off.
TTL = timedelta(days=1)
SECONDS_FOR_A_DEVICE = 8.0
_SECONDS_FOR_ALL_DEVICES = 20.0
_USUAL_PAUSE, _LONGEST_PAUSE = timedelta(minutes=1), timedelta(days=1)


class Push(InstantChannel):
    name = "push"
    # Translators: the channel of notifications that a browser shows even when the site is closed.
    label = N_("Push")
    at_once = 64

    def among(self, connection: Connection, user_ids: Collection[str]) -> Collection[str]:
        return devices.owners_among(connection, user_ids)

    @contextmanager
    def connect(self) -> Iterator[Callable[[Item, Message], str]]:
        with urllib3.PoolManager(maxsize=self.at_once, retries=False) as pool:
            sender = _Sender(pool)
            yield lambda _item, message: sender.send(message)

    def send(self, message: Message) -> str:
        with urllib3.PoolManager(retries=False) as pool:
            return _Sender(pool).send(message)


class _Sender:
    def __init__(self, pool: urllib3.PoolManager) -> None:
        self.pool, self.keys, self.mail = pool, key_pair(), mail_setup(runtime().settings)

    def send(self, message: Message) -> str:
        """It counts as sent if one device has it, and no other is worth trying again."""
        receipt = f"{message.id}:{message.version}:{message.count}"
        theirs = devices.for_message(message.recipient.id, receipt)
        waiting = [device for device in theirs if not device.has_it]
        # Devices that hang must not use up the time of the same others at each attempt.
        random.shuffle(waiting)
        deadline = time.monotonic() + _SECONDS_FOR_ALL_DEVICES
        taken, answers, deferrals = len(theirs) - len(waiting), [], []
        for device in waiting:
            try:
                if time.monotonic() > deadline:
                    raise Deferred("the user's other devices took too long", Fault.MESSAGE)
                answers.append(self._send_to(device, message))
            except Undeliverable as refusal:
                answers.append(str(refusal))
            except Deferred as deferral:
                deferrals.append(deferral)
            else:
                taken += 1
                if deferrals or device is not waiting[-1]:
                    devices.note_receipt(device, receipt)
        if deferrals:
            soonest = min(deferrals, key=lambda each: each.retry_after or timedelta(0))
            fault = Fault.MESSAGE if taken else soonest.fault
            raise Deferred(str(soonest), fault, retry_after=soonest.retry_after)
        if not taken:
            raise Undeliverable("; ".join(answers) or "the user has no device")
        return "; ".join(answers)

    def _send_to(self, device: Device, message: Message) -> str:
        # An endpoint is a secret, so the log names its host alone.
        service = urlsplit(device.endpoint).hostname
        if not is_allowed(device.endpoint):
            raise Undeliverable(f"the endpoint at {service} {NOT_ALLOWED}")
        if device.paused_until and (left := device.paused_until - clock.now()) > timedelta(0):
            raise Deferred(f"{service} asked for a pause", Fault.MESSAGE, retry_after=left)
        try:
            response = self._post(device, message)
        except HTTPError as error:
            raise Deferred(f"{service} did not answer ({type(error).__name__})") from None
        status, answer = response.status, f"{service} answered {response.status}"
        if 200 <= status < 300:
            return answer
        if status in (404, 410):
            devices.remove(device.user_id, device.id)
            raise Undeliverable(f"{answer}, so the device was removed")
        # Microsoft's service says 406 for 429.
        if status in (406, 429):
            pause = _retry_after(response) or _USUAL_PAUSE
            devices.pause(device, clock.now() + pause)
            raise Deferred(answer, Fault.MESSAGE, retry_after=pause)
        if status == 408 or status >= 500:
            raise Deferred(answer, retry_after=_retry_after(response))
        raise Undeliverable(answer)

    def _post(self, device: Device, message: Message) -> urllib3.BaseHTTPResponse:
        payload = payload_of(message, device, self.keys)
        body, headers = sealed(self.keys, device, payload, self._contact(device))
        headers |= {
            "Content-Type": "application/octet-stream",
            "TTL": str(int(TTL.total_seconds())),
            # The service can read it. Apple's takes only a length that base64 could have.
            "Topic": sha256(tag_of(message).encode()).hexdigest()[:32],
            "Urgency": "high" if message.level == "error" else "normal",
        }
        response = self.pool.request(
            "POST",
            device.endpoint,
            body=body,
            headers=headers,
            redirect=False,
            timeout=urllib3.Timeout(total=SECONDS_FOR_A_DEVICE),
            preload_content=False,
        )
        _finish(response)
        return response

    def _contact(self, device: Device) -> str:
        if self.mail:
            return self.mail.sender
        return f"postmaster@{urlsplit(runtime().settings.public_url or '').hostname or device.site}"


def _finish(response: urllib3.BaseHTTPResponse) -> None:
    """The status is all that counts. A short body is read so that the connection can be reused."""
    with suppress(HTTPError):
        response.read(4096, decode_content=False)
    response.close()
    response.release_conn()


def _retry_after(response: urllib3.BaseHTTPResponse) -> timedelta | None:
    try:
        seconds = urllib3.Retry().get_retry_after(response)
    except (InvalidHeader, ValueError, OverflowError):
        return None
    return timedelta(seconds=min(seconds, _LONGEST_PAUSE.total_seconds())) if seconds else None
