"""What Noticebar keeps for one Flask app."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from flask import Flask, current_app
from flask_sqlalchemy import SQLAlchemy
from sqlalchemy import Connection

from noticebar.core.recipient import Recipient
from noticebar.core.settings import Settings

if TYPE_CHECKING:
    from noticebar.db.database import Database

EXTENSION_NAME = "noticebar"
T = TypeVar("T")


@dataclass
class Hooks:
    """What a host tells Noticebar."""

    current_recipient: Callable[[], Recipient | None] = lambda: None
    find_recipient: Callable[[str], Recipient | None] = lambda user_id: None
    #: Turns what an admin typed, such as an address, into a user id, or raises LookupError.
    user_id_for: Callable[[str], str] = lambda typed: typed


@dataclass(eq=False)
class Runtime:
    app: Flask
    #: The host's, if it has one.
    db: SQLAlchemy | None
    settings: Settings
    database: "Database"
    hooks: Hooks
    #: The categories of all kinds, for the packages that may not import notices.
    categories: Callable[[], Sequence[str]]
    #: Those of them that this app's pages show.
    offered_categories: Callable[[Connection], Sequence[str]]
    offers_every_kind: bool = False
    #: Our tables are not in `db`'s database, so a call cannot join the caller's transaction.
    has_own_database: bool = False
    #: Functions that packages give to every kind's template.
    kind_globals: dict[str, Callable[..., object]] = field(default_factory=dict)
    #: This process's counters, by metric and label.
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    _services: dict[object, Any] = field(default_factory=dict)

    @property
    def shared_db(self) -> SQLAlchemy | None:
        """The host's, if our tables are in its database."""
        return None if self.has_own_database else self.db

    def service(self, make: Callable[["Runtime"], T]) -> T:
        """This app's one instance of a package's long-lived object, made on first use."""
        if make not in self._services:
            self._services.setdefault(make, make(self))
        service: T = self._services[make]
        return service


def runtime() -> Runtime:
    # Not through the proxy: a page asks dozens of times.
    app = current_app._get_current_object()  # type: ignore[attr-defined]
    current: Runtime = app.extensions[EXTENSION_NAME]
    return current
