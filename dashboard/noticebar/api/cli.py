"""The `keys` commands."""

from datetime import datetime
from typing import get_args

import click
from flask.cli import with_appcontext

from noticebar.api import keys


@click.group("keys")
def keys_command() -> None:
    """Add, list and revoke API keys."""


@keys_command.command()
@click.argument("name")
@click.option(
    "--scope",
    type=click.Choice(get_args(keys.Scope), case_sensitive=False),
    default="full",
    show_default=True,
    help="A send key can send, resolve, retract and mark as read, and can read no notice.",
)
@with_appcontext
def add(name: str, scope: keys.Scope) -> None:
    """Print a new key. It cannot be shown again."""
    try:
        click.echo(keys.add(name, scope))
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="NAME") from None


@keys_command.command("list")
@with_appcontext
def list_keys() -> None:
    """List the keys that work, newest first."""
    rows: list[tuple[str, ...]] = [
        (key.id, key.name, key.scope, key.prefix, _when(key.created_at), _when(key.last_used_at))
        for key in keys.active()
    ]
    if not rows:
        click.echo("There are no API keys. Make one with `keys add NAME`.", err=True)
        return
    rows.insert(0, ("ID", "NAME", "SCOPE", "STARTS WITH", "CREATED", "LAST USED"))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())


@keys_command.command()
@click.argument("key")
@with_appcontext
def revoke(key: str) -> None:
    """Make KEY stop working at once. KEY is its name, its id or the key itself."""
    found = keys.matching(key)
    if not found:
        raise click.ClickException("No active key has that name or id. See `keys list`.")
    if len(found) > 1:
        ids = ", ".join(each.id for each in found)
        raise click.ClickException(f"{len(found)} keys have that name. Give one id: {ids}")
    keys.revoke(found[0].id)
    click.echo(f"Revoked {found[0].name}.")


def _when(instant: datetime | None) -> str:
    return f"{instant:%Y-%m-%d %H:%M} UTC" if instant else "never"
