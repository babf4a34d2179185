"""The `import-overleaf` command."""

import sqlite3
import sys
import time
from typing import BinaryIO

import click
from flask.cli import with_appcontext
from sqlalchemy.exc import SQLAlchemyError

from noticebar.core.wiring import refuse_command_when_off
from noticebar.db.failures import reason_of
from noticebar.overleaf.importer.export import BadExport
from noticebar.overleaf.importer.plan import Step
from noticebar.overleaf.importer.run import BadDocuments, Summary, import_export

_RUN_AGAIN = "What was imported so far is whole. Run the same command again to finish."


@click.command("import-overleaf")
@click.argument("file", type=click.File("rb"))
@click.option("--dry-run", is_flag=True, help="Say what would happen, and change nothing.")
@click.option("--skip-bad", is_flag=True, help="Leave out documents that cannot be notices.")
@with_appcontext
def import_overleaf_command(file: BinaryIO, dry_run: bool, skip_bad: bool) -> None:
    """Import a mongoexport of Overleaf's notifications. FILE may be - for standard input.

    Run it again with a newer export to catch up.
    """
    refuse_command_when_off("nothing can be imported")
    summary, progress = Summary(), _Progress()
    try:
        import_export(file, summary, progress.report, dry_run=dry_run, skip_bad=skip_bad)
    except BadDocuments as error:
        advice = "Mend them, or leave them out with --skip-bad."
        raise click.ClickException(f"{error}, so nothing was imported. {advice}") from None
    except BadExport as error:
        raise click.ClickException(f"{error}\nNothing was imported.") from None
    except sqlite3.Error as error:
        advice = "Set SQLITE_TMPDIR to a folder with room for four times the export."
        raise click.ClickException(f"The temporary file failed: {error}. {advice}") from None
    except SQLAlchemyError as error:
        cause = reason_of(error)
        raise click.ClickException(f"The database failed: {cause}\n{_RUN_AGAIN}") from None
    except KeyboardInterrupt:
        raise click.ClickException(f"Interrupted. {_RUN_AGAIN}") from None
    finally:
        progress.end()
        _show_faults(summary)
    _show(summary)
    if not summary.documents:
        click.echo("The export is empty. Check mongoexport's --db and --collection.", err=True)
    if dry_run:
        click.echo("This was a dry run: nothing was changed.")


class _Progress:
    """One line that changes on a terminal; in a log, a line now and then."""

    def __init__(self) -> None:
        self._on_terminal = sys.stderr.isatty()
        self._next_at = 0.0

    def report(self, text: str) -> None:
        if time.monotonic() >= self._next_at:
            self._next_at = time.monotonic() + (0.2 if self._on_terminal else 5)
            line = f"\r{text}\x1b[K" if self._on_terminal else f"{text}\n"
            click.echo(line, err=True, nl=False)

    def end(self) -> None:
        if self._on_terminal:
            click.echo("\r\x1b[K", err=True, nl=False)


def _show_faults(summary: Summary) -> None:
    for fault in summary.faults:
        click.echo(fault, err=True)
    if unlisted := summary.bad - len(summary.faults):
        click.echo(f"and {unlisted:,} more", err=True)


def _show(summary: Summary) -> None:
    lines = {
        "documents read": summary.documents,
        "imported as unread": summary.steps[Step.ADD],
        "imported as dismissed": summary.steps[Step.ADD_TOMBSTONE],
        "dismissed here, as in Overleaf": summary.steps[Step.DISMISS],
        "rewritten here, as in Overleaf": summary.steps[Step.REFRESH],
        "already here, or settled since": summary.steps[Step.KEEP],
        "merged into another of the same user and key": summary.merged,
        "expired, so skipped": summary.expired,
        "bad, so skipped": summary.bad,
    }
    width = len(f"{summary.documents:,}")
    for label, count in lines.items():
        click.echo(f"{count:>{width},} {label}")
