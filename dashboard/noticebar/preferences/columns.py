"""The channels that a user chooses beside the app and mail."""

from dataclasses import replace
from typing import Protocol

from sqlalchemy import Connection

from noticebar.core.recipient import Recipient
from noticebar.core.runtime import Runtime, runtime
from noticebar.core.translation import _
from noticebar.preferences.addresses import addresses_of
from noticebar.preferences.availability import available_channels
from noticebar.preferences.models import EMAIL


class Column(Protocol):
    name: str
    label: str

    def reaches(self, recipient: Recipient) -> bool: ...


def _columns(_current: Runtime) -> dict[str, Column]:
    return {}


def add(current: Runtime, column: Column) -> None:
    current.service(_columns)[column.name] = column


def instant_channels(connection: Connection) -> list[str]:
    """Those that some process has set up."""
    return sorted(available_channels(connection).keys() - {EMAIL})


def columns_for(recipient: Recipient) -> dict[str, str]:
    """The label of each channel that can reach them, by name."""
    current = runtime()
    with current.database.read() as connection:
        names, stored = instant_channels(connection), addresses_of(connection, recipient.id)
    found = current.hooks.find_recipient(recipient.id) if names else None
    known = {**recipient.addresses, **(found.addresses if found else {}), **stored}
    recipient, here = replace(recipient, addresses=known), current.service(_columns)
    return {
        name: _(str(here[name].label)) if name in here else label_for(name)
        for name in names
        # If only another process has the channel, the address is all there is to go by.
        if (here[name].reaches(recipient) if name in here else known.get(name))
    }


def label_for(name: str) -> str:
    return {"sms": "SMS", "ntfy": "ntfy"}.get(name) or name.replace("_", " ").capitalize()
