"""`noticebar doctor`."""

from collections.abc import Iterator

import click

from noticebar.core.settings import SetupError, load_settings
from noticebar.operations import doctor
from noticebar.operations.doctor import Finding
from noticebar.site import storage
from noticebar.site.database import HISTORIES, database_of
from noticebar.site.factory import build_app

_COLOURS = {"ok": "green", "note": "yellow", "FAIL": "red"}


@click.command("doctor")
def doctor_command() -> None:
    """Check the settings, database, mail and public address, and say how to mend each."""
    failures = 0
    for verdict, subject, text in _findings():
        click.echo(f"{click.style(f'{verdict:4}', fg=_COLOURS[verdict])}  {subject}: {text}")
        failures += verdict == "FAIL"
    if failures:
        raise SystemExit(1)


def _findings() -> Iterator[Finding]:
    try:
        settings = load_settings({})
    except SetupError as error:
        yield Finding("FAIL", "Settings", f"{error}. Nothing else can be checked until then.")
        return
    secret_key = None
    try:
        # Mail's settings have a check of their own.
        secret_key = str(build_app(NOTICEBAR_SMTP_URL=None, NOTICEBAR_MAIL_FROM=None).secret_key)
        yield Finding("ok", "Settings", f"The data folder is {storage.data_folder(settings)}")
    except SetupError as error:
        yield Finding("FAIL", "Settings", str(error))
    try:
        with database_of(settings, settings.database_wait_seconds) as database:
            yield from doctor.check_database(database, HISTORIES, secret_key)
    except SetupError as error:
        yield Finding("FAIL", "Database", str(error))
    yield doctor.check_mail(settings)
    yield doctor.check_public_url(settings)
