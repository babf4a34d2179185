"""Opening the installation, with whatever stops that as one line."""

from collections.abc import Iterator
from contextlib import contextmanager

import click
from flask import Flask
from sqlalchemy.exc import DBAPIError

from noticebar.core.runtime import EXTENSION_NAME
from noticebar.core.settings import SetupError
from noticebar.db.failures import reason_of
from noticebar.operations import secret


@contextmanager
def clear_errors() -> Iterator[None]:
    try:
        yield
    except SetupError as error:
        raise click.ClickException(str(error)) from None
    except DBAPIError as error:
        raise click.ClickException(
            f"The database failed: {reason_of(error)}. `noticebar doctor` checks the set-up."
        ) from None


def claim_secret(app: Flask) -> None:
    """For a process that signs cookies or links: refuse to go on with another node's secret."""
    secret.claim(app.extensions[EXTENSION_NAME].database, str(app.secret_key))


def claim_secret_if_served(app: Flask) -> None:
    """For `app.py`, which `flask` also loads for commands that sign nothing."""
    command = click.get_current_context(silent=True)
    if command is None or command.info_name == "run":
        claim_secret(app)
