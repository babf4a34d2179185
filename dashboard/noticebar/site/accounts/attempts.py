"""The limit on failed sign-ins. It is in the database, so it holds across workers and nodes.

It counts what was typed, account or not, and so reveals nothing about who has one.
"""

import math
from datetime import timedelta
from typing import NamedTuple

import sqlalchemy as sa

from noticebar.core import clock
from noticebar.core.translation import ngettext
from noticebar.site.accounts.passwords import digest_of
from noticebar.site.database import db
from noticebar.site.fields import Refused
from noticebar.site.models import Attempts

WINDOW = timedelta(minutes=5)
PER_CLIENT_AND_ADDRESS, PER_ADDRESS, PER_CLIENT = 10, 50, 100


class Client(NamedTuple):
    ip: str
    #: The address that this browser last signed in as, and a random name for the browser.
    known_as: tuple[str, str] | None = None


def _allowances(address: str, client: Client) -> list[tuple[str, int]]:
    """The narrowest comes first."""
    if client.known_as and client.known_as[0] == address:
        # Its own allowance: no stranger's guesses can lock a person out of their own browser.
        limits = {f"browser {client.known_as[1]}": PER_CLIENT_AND_ADDRESS}
    else:
        limits = {
            f"pair {client.ip} {address}": PER_CLIENT_AND_ADDRESS,
            f"address {address}": PER_ADDRESS,
            f"client {client.ip}": PER_CLIENT,
        }
    return [(digest_of(subject), limit) for subject, limit in limits.items()]


def count(address: str, client: Client) -> None:
    """Count one try, or refuse it. A refused try is not counted, and prolongs nothing."""
    now = clock.now()
    db.session.execute(sa.delete(Attempts).where(Attempts.expires_at <= now))
    for subject, limit in _allowances(address, client):
        tries = db.session.get(Attempts, subject)
        if tries is None:
            db.session.add(Attempts(subject_digest=subject, count=1, expires_at=now + WINDOW))
        elif tries.count < limit:
            tries.count += 1
        else:
            minutes = math.ceil((tries.expires_at - now) / timedelta(minutes=1))
            raise Refused(
                ngettext(
                    "Too many wrong passwords. Try again in %(num)s minute.",
                    "Too many wrong passwords. Try again in %(num)s minutes.",
                    minutes,
                ),
                status=429,
            )


def forgive(address: str, client: Client) -> None:
    """The password was right. Reset this client's own count, and uncount this try elsewhere."""
    own, *shared = (subject for subject, _ in _allowances(address, client))
    db.session.execute(sa.delete(Attempts).where(Attempts.subject_digest == own))
    uncount = sa.update(Attempts).values(count=Attempts.count - 1)
    db.session.execute(uncount.where(Attempts.subject_digest.in_(shared), Attempts.count > 0))
