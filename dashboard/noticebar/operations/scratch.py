"""A private file for a copy of the data, which does not outlive its command, even a killed one."""

import fcntl
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX, _NAME = ".noticebar-", "unfinished"


@contextmanager
def scratch_file(inside: Path) -> Iterator[Path]:
    _remove_abandoned(inside)
    # A folder, so that SQLite's journal is as private as the file, and goes with it.
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=inside))
    # The shell's input closes when this process ends, however it ends.
    remover = ["/bin/sh", "-c", 'read -r _; command -p rm -rf -- "$0"', str(folder)]
    with subprocess.Popen(remover, stdin=subprocess.PIPE, start_new_session=True), _locked(folder):
        draft = folder / _NAME
        draft.touch(0o600)
        yield draft


def _remove_abandoned(inside: Path) -> None:
    """What a power cut left. A folder that is in use is locked."""
    for draft in inside.glob(f"{_PREFIX}*/{_NAME}"):
        with suppress(OSError), _locked(draft.parent):
            shutil.rmtree(draft.parent)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
