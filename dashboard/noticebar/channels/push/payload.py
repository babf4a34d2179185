"""What the service worker is sent, and the token with which it reports a click."""

import json
import re
from bisect import bisect_left
from contextlib import suppress
from typing import Any

from itsdangerous import BadData, URLSafeSerializer

from noticebar.channels.push import devices
from noticebar.channels.push.devices import Device
from noticebar.channels.push.keys import KeyPair, key_pair
from noticebar.core.ids import IdConverter
from noticebar.core.locales import direction, language_tag
from noticebar.core.runtime import runtime
from noticebar.core.text import shortened
from noticebar.deliveries.message import Message

#: Encrypted, it is under 2 KiB. The standard promises 4, but Firefox for Android takes less than 3.
MAX_BYTES = 1900
SUMMARY = "summary"
_LONGEST_TITLE, _LONGEST_LINK = 200, 1200


def tag_of(message: Message) -> str:
    """A notification replaces any other with its tag."""
    return message.notice_id or message.kind


def payload_of(message: Message, device: Device, keys: KeyPair) -> bytes:
    locale = message.recipient.locale or runtime().settings.default_locale
    body = "\n".join(filter(None, [message.count_words, message.body]))
    fields: dict[str, Any] = {
        "title": shortened(message.title, _LONGEST_TITLE),
        "body": shortened(body, MAX_BYTES),
        # Half a link leads nowhere.
        "url": message.link if len(_encoded(message.link)) <= _LONGEST_LINK else "/",
        "tag": tag_of(message),
        "count": message.count,
        "lang": language_tag(locale),
        "dir": direction(locale),
    }
    if message.notice_id:
        signed = _serializer(device, keys).dumps([message.notice_id, message.version])
        fields["followed"] = f"{device.id}.{signed}"
    for name in ("body", "title"):
        if len(_encoded(fields)) > MAX_BYTES:
            fields[name] = _what_fits(fields, name)
    return _encoded(fields)


def _what_fits(fields: dict[str, Any], name: str) -> str:
    text = fields[name]

    def is_too_long(length: int) -> bool:
        return len(_encoded(fields | {name: shortened(text, length)})) > MAX_BYTES

    length = bisect_left(range(1, len(text) + 1), True, key=is_too_long)
    return shortened(text, length) if length else ""


def _encoded(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()


def read_token(token: str) -> tuple[Device, str, int] | None:
    """The device, the notice and the version that was shown. It ends with its device."""
    device_id, _, signed = token.partition(".")
    if re.fullmatch(IdConverter.regex, device_id) and (device := devices.with_id(device_id)):
        with suppress(BadData):
            notice_id, version = _serializer(device, key_pair()).loads(signed)
            return device, notice_id, version
    return None


def _serializer(device: Device, keys: KeyPair) -> URLSafeSerializer:
    return URLSafeSerializer(keys.private_pem, salt=f"noticebar.push.{device.id}")
