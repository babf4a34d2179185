"""Where chat channels reach each user, as the API was told."""

import re
from collections.abc import Mapping

import sqlalchemy as sa
from sqlalchemy import Connection

from noticebar.db.dialects import Dialect
from noticebar.db.prepared import USER, Prepared
from noticebar.preferences.models import addresses

# One recipient: nothing that a URL or a list of several is made of.
_ADDRESS = re.compile(r"(?=.*[^\W_])[\w@#+!:.~-]{1,255}")
_PHONE_NUMBER = re.compile(r"\+?[0-9 ().-]*[ ()][0-9 ().-]*")


def chat_address(typed: str) -> str | None:
    """Such as "@ada", "U024BE7LH" or "+15555550100". None if it is not one address."""
    address = typed.strip()[:256]
    if _PHONE_NUMBER.fullmatch(address):
        address = re.sub(r"[ ().-]", "", address)
    return address if _ADDRESS.fullmatch(address) else None


def addresses_of(connection: Connection, user_id: str) -> dict[str, str]:
    return {row.channel: row.address for row in _of_user(connection, user_id=user_id)}


def change(connection: Connection, user_id: str, given: Mapping[str, str | None] | None) -> None:
    """Channels that are left out keep theirs. None clears one, or all."""
    theirs = addresses.delete().filter_by(user_id=user_id)
    connection.execute(theirs if given is None else theirs.where(addresses.c.channel.in_(given)))
    if rows := [
        {"user_id": user_id, "channel": channel, "address": address}
        for channel, address in (given or {}).items()
        if address
    ]:
        connection.execute(addresses.insert(), rows)


@Prepared
def _of_user(sql: Dialect) -> sa.Executable:
    return sa.select(addresses).where(addresses.c.user_id == USER)
