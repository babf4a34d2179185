"""The `noticebar` command."""

from typing import Any

import click
from flask import Flask
from flask.cli import ScriptInfo

from noticebar.core.settings import load_settings
from noticebar.extension.cli import group as extension
from noticebar.outbox.setup import links_to
from noticebar.site.accounts.cli import users
from noticebar.site.demo.cli import demo_command
from noticebar.site.factory import create_app
from noticebar.site.fields import Refused
from noticebar.site.server.commands import COMMANDS
from noticebar.site.server.listeners import DEFAULT_BIND
from noticebar.site.server.start_up import clear_errors


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        def make_app() -> Flask:
            # `work` sends mail, so it must be told where links lead. The others send none.
            if ctx.invoked_subcommand == "work":
                return create_app()
            return create_app(**links_to(f"http://{DEFAULT_BIND}", load_settings({})))

        # The app is made when a command asks for it, so `--help` creates nothing.
        ctx.obj = ScriptInfo(create_app=make_app, set_debug_flag=False)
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
