import fcntl
import os
import pickle

import pytest

from tests.chaos.faults import faults_on
from tests.chaos.installation import LAYOUTS
from tests.chaos.run import run_faults

SEED, EVENTS = 1, 1_500
# Beside other tests, a writer that holds SQLite's one lock may get no processor for seconds.
SETTINGS = {"sqlite": {"database_wait_seconds": 8}, "postgres": {}}


@pytest.fixture(scope="session")
def short_run(tmp_path_factory):
    """short_run(database) gives a copy of its result. It runs once, however many ask."""
    shared = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared = shared.parent

    def result_on(database):
        file, folder = shared / f"chaos-{database}.pickle", shared / f"chaos-{database}"
        with file.open("ab") as kept:
            fcntl.flock(kept, fcntl.LOCK_EX)
            if not folder.exists():
                folder.mkdir()
                size = {"events": EVENTS, "faults": len(faults_on(database))}
                pickle.dump(
                    run_faults(database, folder, seed=SEED, **size, **SETTINGS[database]), kept
                )
        assert file.stat().st_size, f"the run broke off in an earlier test; {folder} has its logs"
        return pickle.loads(file.read_bytes())

    return result_on


@pytest.fixture(params=LAYOUTS)
def result(request, short_run):
    return short_run(request.param)
