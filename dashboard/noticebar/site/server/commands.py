"""The operator's commands."""

import click
from flask import current_app
from flask.cli import AppGroup, with_appcontext

from noticebar.core.runtime import runtime
from noticebar.extension import cli as extension
from noticebar.operations import secret
from noticebar.site.server.copies import backup_command, copy_command, restore_command
from noticebar.site.server.doctor import doctor_command
from noticebar.site.server.serve import serve_command
from noticebar.site.server.start_up import claim_secret

secret_group = AppGroup("secret", help="The secret that signs cookies and links in mail.")


@secret_group.command()
def adopt() -> None:
    """Make this node's secret the installation's. Everybody is signed out."""
    secret.adopt(runtime().database, str(current_app.secret_key))
    click.echo("This node's secret is now the installation's. Restart every node with it.")


@click.command("work", params=extension.work.params, help=extension.work.help)
@with_appcontext
def work_command(**options: object) -> None:
    claim_secret(current_app)
    click.get_current_context().invoke(extension.work, **options)


COMMANDS: list[click.Command] = [
    serve_command,
    work_command,
    doctor_command,
    backup_command,
    restore_command,
    copy_command,
    secret_group,
]
