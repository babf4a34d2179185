"""The operator's commands. Each opens the app itself, since some must run when it cannot start."""

import click

from dashboard.site.server.serve import serve_command

COMMANDS: list[click.Command] = [serve_command]
