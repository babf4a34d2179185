"""Decides what a digest holds, at the moment it is sent."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from itertools import accumulate

import sqlalchemy as sa
from sqlalchemy import Connection

from noticebar.channels.email.batches import (
    Item,
    locked,
    next_items,
    of_digest,
    remove_items,
)
from noticebar.channels.email.candidates import BATCH, Candidate, let_go, look_again, sift
from noticebar.channels.email.models import HELD, d, digests, i, items
from noticebar.channels.email.schedule import Cadence, earliest_repeat
from noticebar.core import clock, jobs
from noticebar.preferences.store import profile_of

#: Any more are only counted, if the app shows them.
MAX_LISTED = 20
#: What only mail can show is all listed, up to a size that mail servers take. The rest waits.
MAX_MAIL_ONLY, MAX_MAIL_ONLY_BYTES = 1_000, 256 * 1024


@dataclass
class Contents:
    listed: list[Candidate] = field(default_factory=list)
    total: int = 0
    #: How many of the total wait for a later mail.
    left_over: int = 0

    def add(self, candidates: list[Candidate]) -> list[Candidate]:
        """Give those that now have no room, and that only a later mail can show."""
        known = self.listed + candidates
        # The oldest get the places, or a steady stream would keep them waiting for ever.
        in_turn = sorted(
            (each for each in known if not each.in_app),
            key=lambda each: (-each.priority, each.notice.version),
        )
        sizes = accumulate(len(json.dumps(each.notice.data)) for each in in_turn[:MAX_MAIL_ONLY])
        places = max(MAX_LISTED, sum(size <= MAX_MAIL_ONLY_BYTES for size in sizes))
        mail_only, left_over = in_turn[:places], in_turn[places:]
        # What is not in the app comes first, since mail is its only chance to be seen.
        ranked = sorted(
            mail_only + [each for each in known if each.in_app],
            key=lambda each: (not each.in_app, each.priority, each.notice.version),
            reverse=True,
        )
        self.listed = ranked[: max(MAX_LISTED, len(mail_only))]
        self.total += len(candidates)
        self.left_over += len(left_over)
        return left_over


def decide(
    user_id: str, digest_id: str, cadence: Cadence, set_up_at: datetime, obstacle: str | None
) -> Contents:
    """Keep in the digest only what is still to be mailed. An `obstacle` is why nothing can be."""
    which, contents, after = of_digest(user_id, digest_id), Contents(), ""
    while True:
        with locked([user_id]) as connection:
            batch = next_items(connection, which, after)
            kept = _still_wanted(connection, batch, cadence, set_up_at)
            if obstacle:
                let_go(connection, kept, obstacle)
                kept = []
            gone = {item.notice_id for item in batch} - {each.notice.id for each in kept}
            _note_what_they_say(connection, which, kept)
            if left_over := contents.add(kept):
                later = earliest_repeat(cadence, clock.now(), profile_of(connection, user_id))
                look_again(connection, ((each, later) for each in left_over))
            remove_items(connection, which, gone | {each.notice.id for each in left_over})
        if len(batch) < BATCH:
            return contents
        after = batch[-1].notice_id
        jobs.pause_between_batches()


def take_back(user_id: str, digest_id: str) -> None:
    """For a retry: hold again what the digest let go of, unless a later one has taken it."""
    which = of_digest(user_id, digest_id, undelivered=True)
    while True:
        with locked([user_id]) as connection:
            # Its retention time starts again, so that it is not purged while it holds them.
            connection.execute(
                digests.update().where(d.id == digest_id).values(closed_at=clock.now())
            )
            batch = next_items(connection, which)
            free = [
                item.candidate
                for item in batch
                if item.candidate and item.candidate.mail_due_at is None
            ]
            look_again(connection, ((each, HELD) for each in free))
            held = i.notice_id.in_([each.notice.id for each in free])
            connection.execute(items.update().where(which, held).values(undelivered=False))
            remove_items(connection, which, (item.notice_id for item in batch))
        if len(batch) < BATCH:
            return
        jobs.pause_between_batches()


def _still_wanted(
    connection: Connection, batch: list[Item], cadence: str, set_up_at: datetime
) -> list[Candidate]:
    wanted = sift(connection, [item.candidate for item in batch if item.candidate], set_up_at)
    now = clock.now()
    look_again(connection, ((each.candidate, now) for each in wanted if each.cadence != cadence))
    return [each.candidate for each in wanted if each.cadence == cadence]


def _note_what_they_say(
    connection: Connection, which: sa.ColumnElement[bool], kept: list[Candidate]
) -> None:
    if kept:
        note = items.update().where(which, i.notice_id == sa.bindparam("notice"))
        said = [{"notice": each.notice.id, "fingerprint": each.fingerprint()} for each in kept]
        connection.execute(note, said)
