"""What can stop the app from starting, each as one line."""

from collections.abc import Iterator
from contextlib import contextmanager

import click
from sqlalchemy.exc import DBAPIError

from dashboard.core.settings import SetupError


@contextmanager
def clear_errors() -> Iterator[None]:
    try:
        yield
    except SetupError as error:
        raise click.ClickException(str(error)) from None
    except DBAPIError as error:
        reason = str(error.orig).partition("\n")[0]
        raise click.ClickException(
            f"The database failed: {reason}. `noticebar doctor` checks the set-up."
        ) from None
