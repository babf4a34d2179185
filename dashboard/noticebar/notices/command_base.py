"""What every command has, and what those that change existing notices share."""

from typing import Any, ClassVar

import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict
from sqlalchemy import ColumnElement, Connection

from noticebar.core import clock
from noticebar.core.fields import UserId
from noticebar.db.batches import BYTES_PER_BATCH
from noticebar.db.prepared import values_for
from noticebar.notices import scheduled
from noticebar.notices.models import UNEXPIRED

# A slice takes about a tenth of a second at most, however large its command is.
USERS_PER_SLICE = 1_000


class Unfinished(int):
    """What `apply` counted in one step. It is to be applied again, in another transaction."""


class BaseCommand(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    #: It is applied even while Noticebar is switched off, or an earlier command keeps failing.
    urgent: ClassVar[bool] = False

    def named_users(self) -> list[str] | None:
        """None if it is for all who hold its key."""
        raise NotImplementedError

    def slice_size(self) -> int:
        payload = getattr(self, "data", "null")
        return min(USERS_PER_SLICE, BYTES_PER_BATCH // len(payload.encode()))

    def as_json(self) -> dict[str, Any]:
        """For the queue, which keeps a list of users in rows of its own."""
        return self.model_dump(mode="json", exclude={"user_ids"})


class Change(BaseCommand):
    """A command on notices that exist. Applying it says how many it changed."""

    def which(self) -> ColumnElement[bool]:
        raise NotImplementedError

    def cancels(self) -> ColumnElement[bool] | None:
        """The scheduled notices that it cancels, and counts too."""
        return None

    def foresee(self, connection: Connection) -> int:
        """How many it would change if it were applied now."""
        later = self.cancels()
        return self.count_sent(connection) + (
            0 if later is None else scheduled.count(connection, later)
        )

    def count_sent(self, connection: Connection) -> int:
        count = sa.select(sa.func.count()).where(self.which(), UNEXPIRED)
        return int(connection.execute(count, values_for(now=clock.now())).scalar_one())


class ForOneUser(Change):
    user_id: UserId

    def named_users(self) -> list[str]:
        return [self.user_id]
