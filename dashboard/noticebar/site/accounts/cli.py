"""The `users` commands."""

import click
from flask.cli import AppGroup

from noticebar.core.runtime import runtime
from noticebar.site.accounts import links, people
from noticebar.site.fields import Refused, email_address
from noticebar.site.models import User
from noticebar.site.server.listeners import DEFAULT_BIND

_MOST_BYTES_IN_A_LINE = 8192

users = AppGroup("users", help="Add, list and remove the accounts that can sign in.")


@users.command()
@click.argument("email")
@click.option("--name", default="", help="Shown to others. By default, the part before the @.")
@click.option("--id", "user_id", help="The id that producers use. By default, a new one.")
@click.option("--admin", is_flag=True, help="May publish broadcasts and manage people.")
@click.option("--tag", "tags", multiple=True, help="For targeted broadcasts. Repeat it for more.")
@click.option("--password-stdin", is_flag=True, help="Read the password from standard input.")
def add(
    email: str,
    name: str,
    user_id: str | None,
    admin: bool,
    tags: tuple[str, ...],
    password_stdin: bool,
) -> None:
    """Add an account. With no password, print a one-time link that sets one."""
    password = _read_password() if password_stdin else None
    user = people.add(email, name, user_id=user_id, is_admin=admin, password=password, tags=tags)
    if admin:
        click.echo(f"Added the admin {user.email} with the id {user.id}")
    else:
        click.echo(f"Added {user.email} with the id {user.id}")
    if password is None:
        _print_link(user)


@users.command()
@click.argument("email")
def reset(email: str) -> None:
    """Print a one-time link that sets a new password."""
    _print_link(_account(email))


@users.command("list")
def list_users() -> None:
    """Print each account's id, address, role and name, separated by tabs."""
    for user in people.listed():
        click.echo(f"{user.id}\t{user.email}\t{'admin' if user.is_admin else 'user'}\t{user.name}")


@users.command()
@click.argument("email")
@click.argument("role", type=click.Choice(["admin", "user"], case_sensitive=False))
def role(email: str, role: str) -> None:
    """Make an account an admin, or an ordinary user."""
    user = people.set_admin(_account(email).id, role == "admin")
    click.echo(
        f"{user.email} is an admin" if user.is_admin else f"{user.email} is an ordinary user"
    )


@users.command()
@click.argument("email")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def remove(email: str, yes: bool) -> None:
    """Remove an account, hand its projects on and erase its notices."""
    user = _account(email)
    user_id, address = user.id, user.email
    if not yes:
        click.confirm(f"Remove {address} and erase their notices?", abort=True)
    people.remove(user_id)
    click.echo(f"Removed {address}")


def _account(email: str) -> User:
    address = email_address(email)
    user = people.with_email(address)
    if user is None:
        raise Refused(f"No account has the address {address}.")
    return user


def _read_password() -> str:
    with click.open_file("-", "rb") as stdin:
        if stdin.isatty():
            return str(click.prompt("Password", hide_input=True, confirmation_prompt=True))
        line: bytes = stdin.readline(_MOST_BYTES_IN_A_LINE)
    try:
        return line.decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise Refused("The password on standard input is not UTF-8 text.") from None


def _print_link(user: User) -> None:
    public_url = runtime().settings.public_url
    url = links.reset_link(user.id, public_url or f"http://{DEFAULT_BIND}")
    note = f"This link sets the password of {user.email}, once, within {links.LIFETIME.days} days"
    if not public_url:
        note += " (if the site is elsewhere, change the host or set NOTICEBAR_PUBLIC_URL)"
    click.echo(f"{note}:", err=True)
    click.echo(url)
