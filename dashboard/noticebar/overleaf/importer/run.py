"""An import from start to end. It can be stopped at any moment, and run again."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import BinaryIO

from pydantic import ValidationError

from noticebar.core import clock, jobs
from noticebar.core.fields import describe
from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.overleaf.importer.apply import apply
from noticebar.overleaf.importer.documents import Document
from noticebar.overleaf.importer.export import BadExport, read_export
from noticebar.overleaf.importer.plan import Planned, Step, plan
from noticebar.overleaf.importer.staging import Staged, Staging

_FAULTS_SHOWN = 20
_LOCK_WAIT_SECONDS = 60


@dataclass
class Summary:
    documents: int = 0
    expired: int = 0
    bad: int = 0
    #: The place and cause of the first few bad documents.
    faults: list[str] = field(default_factory=list)
    steps: Counter[Step] = field(default_factory=Counter)

    @property
    def merged(self) -> int:
        return self.documents - self.expired - self.bad - self.steps.total()


class BadDocuments(BadExport):
    """The export can be read, but some documents in it cannot be notices."""


def import_export(
    file: BinaryIO,
    summary: Summary,
    report: Callable[[str], None],
    *,
    dry_run: bool,
    skip_bad: bool,
) -> None:
    """Fill in `summary` on the way, so that it is true of an import that stops early too."""
    with closing(Staging()) as staging:
        staged = staging.add(_wanted_documents(file, summary, report))
        if summary.bad and not skip_bad:
            raise BadDocuments(f"{summary.bad:,} of {summary.documents:,} documents are bad")
        for batch in staging.merged(clock.now()):
            summary.steps.update(each.step for each in _import_batch(batch, dry_run))
            verb = "Compared" if dry_run else "Imported"
            report(f"{verb} {summary.steps.total():,} of up to {staged:,} notices")


def _wanted_documents(
    file: BinaryIO, summary: Summary, report: Callable[[str], None]
) -> Iterator[Document]:
    now = clock.now()
    for place, fields in read_export(file):
        summary.documents += 1
        if summary.documents % 1000 == 0:
            report(f"Read {summary.documents:,} documents")
        try:
            document = Document.model_validate(fields)
        except ValidationError as error:
            summary.bad += 1
            if len(summary.faults) < _FAULTS_SHOWN:
                summary.faults.append(f"{place}: {describe(error)}")
            continue
        if document.expires and document.expires <= now:
            summary.expired += 1
        else:
            yield document


def _import_batch(batch: list[Staged], dry_run: bool) -> list[Planned]:
    database = runtime().database
    # A look without the lock spares the users who are up to date.
    with database.read() as connection:
        planned = plan(connection, batch)
    users = {each.notice.user_id for each in planned if each.step is not Step.KEEP}
    if dry_run or not users:
        return planned
    with database.write(_LOCK_WAIT_SECONDS) as connection:
        feed_versions = feed.mark_changed(connection, users)
        done = plan(connection, [each for each in batch if each.user_id in users])
        apply(connection, done, feed_versions)
    jobs.pause_between_batches()
    return done + [each for each in planned if each.notice.user_id not in users]
