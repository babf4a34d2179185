"""The key pair, the devices, and what each device has been sent."""

from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from noticebar.db.tables import PUBLIC_ID, Model


class KeyPairRow(Model):
    """One row, whose id is 1. Every subscription is bound to it."""

    __tablename__ = "noticebar_push_keys"

    id: Mapped[int] = mapped_column(sa.Integer, primary_key=True, autoincrement=False)
    private_pem: Mapped[str] = mapped_column(sa.Text)
    public_pem: Mapped[str] = mapped_column(sa.Text)
    #: As a browser takes it.
    public_key: Mapped[str]


class DeviceRow(Model):
    __tablename__ = "noticebar_push_devices"
    __table_args__ = (
        sa.Index("noticebar_push_devices_by_endpoint", "endpoint_hash", unique=True),
        sa.Index("noticebar_push_devices_by_user", "user_id"),
        sa.Index("noticebar_push_devices_by_sight", "seen_at"),
    )

    id: Mapped[str] = mapped_column(PUBLIC_ID, primary_key=True)
    user_id: Mapped[str]
    endpoint: Mapped[str] = mapped_column(sa.Text)
    #: The endpoint itself may be too long for an index.
    endpoint_hash: Mapped[str] = mapped_column(sa.String(64))
    p256dh: Mapped[str]
    auth: Mapped[str]
    #: The host name under which it was added.
    site: Mapped[str]
    browser: Mapped[str | None]
    system: Mapped[str | None]
    created_at: Mapped[datetime]
    seen_at: Mapped[datetime]
    #: Its push service asked for a pause until then.
    paused_until: Mapped[datetime | None]


class ReceiptRow(Model):
    """A message reached one device of several, so a retry for the others passes over that one."""

    __tablename__ = "noticebar_push_receipts"
    __table_args__ = (sa.Index("noticebar_push_receipts_by_time", "at"),)

    user_id: Mapped[str] = mapped_column(primary_key=True)
    message: Mapped[str] = mapped_column(primary_key=True)
    device_id: Mapped[str] = mapped_column(PUBLIC_ID, primary_key=True)
    at: Mapped[datetime]
