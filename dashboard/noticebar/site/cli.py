"""The `noticebar` command."""

from typing import Any

import click
from flask.cli import ScriptInfo

from noticebar.extension.cli import group as extension
from noticebar.site.accounts.cli import users
from noticebar.site.demo.cli import demo_command
from noticebar.site.factory import create_app
from noticebar.site.fields import Refused
from noticebar.site.server.commands import COMMANDS
from noticebar.site.server.start_up import clear_errors


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        # The app is made when a command asks for it, so `--help` creates nothing.
        ctx.obj = ScriptInfo(create_app=create_app, set_debug_flag=False)
        with clear_errors():
            try:
                return super().invoke(ctx)
            except Refused as refusal:
                raise click.ClickException(str(refusal)) from None


@click.group(
    "noticebar",
    cls=_Commands,
    commands=[*extension.commands.values(), users, demo_command, *COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="noticebar")
def main() -> None:
    """Notices, broadcasts and mail digests. Try `noticebar demo` first.

    Settings are NOTICEBAR_… environment variables.
    """
