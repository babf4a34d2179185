"""Chat, SMS and the like, through Apprise: a channel for each entry of NOTICEBAR_CHANNELS."""

import logging
import re
from importlib.util import find_spec
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from noticebar.core.recipient import Recipient
from noticebar.core.runtime import Runtime, runtime
from noticebar.core.settings import SetupError
from noticebar.core.text import shortened
from noticebar.deliveries.channel import check_name, register
from noticebar.deliveries.instant import InstantChannel, Message
from noticebar.outbox.channel import Deferred, Undeliverable
from noticebar.outbox.setup import site_url
from noticebar.preferences.addresses import chat_address
from noticebar.preferences.columns import label_for

if TYPE_CHECKING:
    from apprise import NotifyBase

log = logging.getLogger("noticebar")
_PLACE = "{address}"
# In the path, or in an option's value. Anywhere else it would choose the host or an option.
_URL = re.compile(r"[a-z0-9]+://[^/?{]+(/[^?]*)?(\?[^=&{]+(=[^&]*)?(&[^=&{]*(=[^&]*)?)*)?", re.I)
_SAMPLE_ADDRESSES = ("ada", "+15555550100", "ada@example.org", "15555550100")
# Slack's and Teams' mentions start with <, and the others' with @. An e-mail address is none.
_MENTION = re.compile(
    r"<(?=\S)|(?<!\w)@|@(?![a-z][a-z0-9-]*\.[a-z])|@(?=all|channel|everyone|group|here|room)", re.I
)
_SHORTEST_BODY = 20


class Chat(InstantChannel):
    def __init__(self, name: str, url: str) -> None:
        self.name, self.label, self._url = name, label_for(name), url

    def address_for(self, recipient: Recipient) -> str | None:
        given = recipient.addresses.get(self.name)
        return str(given) if given else None

    def valid_address(self, given: str) -> str | None:
        return chat_address(given)

    def send(self, message: Message) -> str:
        from apprise import Apprise

        service = self.service_for(message.to)
        if service is None:
            raise Undeliverable("the service does not take this address")
        title = _as_plain_text(message.title)
        with Apprise(service).notify(
            _body(message, title, service),
            title,
            notify_type="failure" if message.level == "error" else message.level,
            body_format="text",
        ) as result:
            if not result:
                # Apprise does not say whether a failure is final.
                said = dict.fromkeys(entry.message for entry in result.logs())
                raise Deferred(" ".join(said) or "the service did not take it")
        return f"{service.service_name} took it"

    def service_for(self, address: str) -> "NotifyBase | None":
        from apprise import Apprise

        service = Apprise.instantiate(self._url.replace(_PLACE, quote(address, safe="")))
        # Some drop an address that they cannot read, and would send to the account's owner.
        kept = "" if service is None else service.url()  # type: ignore[no-untyped-call]
        return service if _letters(address) in _letters(unquote(kept)) else None


def set_up(current: Runtime) -> None:
    for name, secret in current.settings.channels.items():
        check_name(name, "NOTICEBAR_CHANNELS")
        if not find_spec("apprise"):
            raise SetupError("NOTICEBAR_CHANNELS needs Apprise: install the extra `chat`")
        url = secret.get_secret_value().strip()
        if _PLACE not in url or not _URL.fullmatch(url):
            raise SetupError(
                f"NOTICEBAR_CHANNELS: the URL of {name} needs {_PLACE}, in its path or as an "
                f"option's value, as in ntfys://ntfy.example.org/{_PLACE}"
            )
        channel = Chat(name, url)
        if not any(channel.service_for(each) is not None for each in _SAMPLE_ADDRESSES):
            raise SetupError(
                f"NOTICEBAR_CHANNELS: Apprise does not take the URL of {name}, or finds no "
                f"recipient where it has {_PLACE}"
            )
        register(current, channel)
        # Not an error, since `_body` leaves local links out.
        if current.settings.lacks_public_url:
            log.warning(
                "Set NOTICEBAR_PUBLIC_URL, so that the channel %r can link to the site", name
            )


def _body(message: Message, title: str, service: "NotifyBase") -> str:
    settings = runtime().settings
    leads_nowhere = not settings.public_url and message.url.startswith(site_url(settings))
    # In a link, a mention is defused by escaping it, so that the link still works.
    url = "" if leads_nowhere else message.url.replace("@", "%40")
    # A service with no titles, such as SMS, puts the title into the body.
    room = service.body_maxlen - len(url) - (0 if service.title_maxlen else len(title)) - 4
    text = _as_plain_text("\n".join(filter(None, [message.body, message.count_words])))
    text = shortened(text, room) if room >= min(_SHORTEST_BODY, len(text)) > 0 else ""
    return "\n".join(filter(None, [text, url]))


def _as_plain_text(text: str) -> str:
    return _MENTION.sub(lambda found: found[0] + "\N{ZERO WIDTH SPACE}", text)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
