"""A host's own channels: the functions that it gives to `@noticebar.channel`."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

from noticebar.core.recipient import Recipient
from noticebar.core.rendering import RenderContext, rendering
from noticebar.core.runtime import Runtime, runtime
from noticebar.core.settings import SetupError
from noticebar.deliveries.channel import check_name, register
from noticebar.deliveries.instant import InstantChannel, Message
from noticebar.outbox.setup import site_url
from noticebar.preferences.columns import label_for

Sender = TypeVar("Sender", bound=Callable[[Recipient, Message], object])


class OwnChannel(InstantChannel):
    def __init__(self, name: str, label: str | None, function: Callable[..., Any]) -> None:
        self.name, self._function = name, function
        self.label = label_for(name) if label is None else label

    def send(self, message: Message) -> None:
        current, recipient = runtime(), message.recipient
        locale = recipient.locale or current.settings.default_locale
        # So that the host's url_for() and _() work, as they do in its kinds.
        with rendering(current, RenderContext(site_url(current.settings), locale=locale)):
            is_async = inspect.iscoroutinefunction(self._function)
            call = current.app.async_to_sync(self._function) if is_async else self._function
            call(recipient, message)


class OwnChannels:
    """Gives each function to each app, whichever of the two comes first."""

    def __init__(self) -> None:
        self._channels: list[OwnChannel] = []
        self._apps: list[Runtime] = []

    def add_app(self, current: Runtime) -> None:
        self._apps.append(current)
        for channel in self._channels:
            _register(current, channel)

    def decorator(self, name: str, label: str | None) -> Callable[[Sender], Sender]:
        check_name(name, "@noticebar.channel")

        def add(function: Sender) -> Sender:
            channel = OwnChannel(name, label, function)
            for current in self._apps:
                _register(current, channel)
            self._channels.append(channel)
            return function

        return add


def _register(current: Runtime, channel: OwnChannel) -> None:
    if current.settings.lacks_public_url and not current.app.testing:
        raise SetupError(
            f"The channel {channel.name!r} is registered, so also set NOTICEBAR_PUBLIC_URL "
            "(the site's address, for the links in its messages)"
        )
    register(current, channel)
