"""What a package adds to an app. Each says so in its `wiring.py`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import click
from flask import Blueprint

from noticebar.core.jobs import Job
from noticebar.core.runtime import Runtime, runtime


@dataclass(frozen=True)
class Wiring:
    blueprints: Sequence[Blueprint] = ()
    jobs: Sequence[Job] = ()
    #: Offered by both `flask noticebar` and `noticebar`.
    commands: Sequence[click.Command] = ()
    #: Runs once for each app. It must not need the database.
    set_up: Callable[[Runtime], None] = lambda current: None


def refuse_command_when_off(consequence: str) -> None:
    if not runtime().settings.enabled:
        raise click.ClickException(f"NOTICEBAR_ENABLED is false, so {consequence}.")
