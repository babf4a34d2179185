"""The table of API keys."""

from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from noticebar.db.tables import PUBLIC_ID, Model


class ApiKeyRow(Model):
    __tablename__ = "noticebar_api_keys"
    __table_args__ = (sa.Index("noticebar_api_keys_by_digest", "digest", unique=True),)

    id: Mapped[str] = mapped_column(PUBLIC_ID, primary_key=True)
    name: Mapped[str]
    scope: Mapped[str] = mapped_column(sa.String(16))
    #: The secret's first characters, by which an admin can tell which key a producer holds.
    prefix: Mapped[str] = mapped_column(sa.String(16))
    digest: Mapped[str] = mapped_column(sa.String(64))
    created_at: Mapped[datetime]
    last_used_at: Mapped[datetime | None]
    revoked_at: Mapped[datetime | None]


api_keys = ApiKeyRow.__table__
