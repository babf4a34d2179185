"""The `broadcast` command."""

from datetime import datetime
from typing import Any, get_args
from zoneinfo import ZoneInfo

import click
from flask.cli import with_appcontext
from pydantic import ValidationError
from sqlalchemy.exc import DBAPIError

from noticebar.broadcasts import calls, store
from noticebar.broadcasts.content import TIMES, check, content_of
from noticebar.broadcasts.models import Audience, Level
from noticebar.broadcasts.typed_times import UnclearTime, read_time
from noticebar.core import clock
from noticebar.core.fields import describe
from noticebar.core.wiring import refuse_command_when_off
from noticebar.db.failures import reason_of
from noticebar.preferences.zones import zone_named

_START_OF = {"ends_at": "starts_at", "work_ends_at": "work_starts_at"}


def _option(field: str) -> str:
    return field if field == "title" else "--" + field.removesuffix("_at").replace("_", "-")


def _zone(_context: object, _parameter: object, typed: str | None) -> ZoneInfo | None:
    if name := zone_named(typed):
        return ZoneInfo(name)
    if typed:
        raise click.BadParameter("it must be the name of a time zone, such as Europe/Berlin")
    return None


@click.command("broadcast")
@click.argument("title")
@click.option("--message", help="Markdown: emphasis, code and links.")
@click.option(
    "--level",
    type=click.Choice(get_args(Level), case_sensitive=False),
    help="[default: info, or maintenance with a window of work]",
)
@click.option(
    "--audience",
    type=click.Choice(get_args(Audience), case_sensitive=False),
    help="[default: users]",
)
@click.option(
    "--tag", "tags", multiple=True, help="Only for people with this tag. Can be repeated."
)
@click.option("--path", "paths", multiple=True, help="Only on these pages, such as '/projects/*'.")
@click.option("--key", help="A name. If a broadcast has it already, that one is changed.")
@click.option("--starts", "starts_at", metavar="TIME", help="When it appears. [default: now]")
@click.option("--ends", "ends_at", metavar="TIME", help="When it goes.")
@click.option("--work-starts", "work_starts_at", metavar="TIME", help="When the work starts.")
@click.option("--work-ends", "work_ends_at", metavar="TIME", help="When it ends, and the bar goes.")
@click.option("--timezone", "zone", metavar="NAME", callback=_zone, help="Such as Europe/Berlin.")
@click.option("--dismissible/--not-dismissible", default=None, help="[default: dismissible]")
@with_appcontext
def broadcast_command(zone: ZoneInfo | None, **options: Any) -> None:
    """Publish a broadcast.

    A TIME is "now", or has an offset, as in 2031-03-04T22:00+01:00, or is in the zone that
    --timezone names, as in "4 Mar 2031 22:00".
    """
    refuse_command_when_off("nothing was published")
    for name in TIMES:
        options[name] = _instant(name, options[name], zone, options.get(_START_OF.get(name, "")))
    try:
        given = {name: value for name, value in options.items() if value not in (None, ())}
        new = store.NewBroadcast(**given)
        # A script with a key may be run again after the end that it gives.
        if not new.key:
            check(content_of(new) | new.stated(), None, clock.now())
        broadcast = calls.put_now(new, timezone=zone.key if zone else None).broadcast
    except ValidationError as error:
        raise click.UsageError(describe(error)) from None
    except store.InvalidBroadcast as error:
        raise click.UsageError(error.worded(_option)) from None
    except DBAPIError as error:
        raise click.ClickException(f"Nothing was published: {reason_of(error)}") from None
    click.echo(f"{broadcast.state} {broadcast.id}")


def _instant(
    name: str, typed: str | None, zone: ZoneInfo | None, start: datetime | None
) -> datetime | None:
    try:
        return read_time(typed, zone, start) if typed and typed.strip() else None
    except UnclearTime as error:
        raise click.BadParameter(str(error), param_hint=_option(name)) from None
