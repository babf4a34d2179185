"""The peak memory and time of `noticebar import-overleaf`, on a first run and a repeat."""

import json
import random
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.rounds import print_result
from benchmarks.size import scaled
from benchmarks.store import Store
from tests.support.processes import BIN, clean_environment

NOTICEBAR, DOCUMENTS = BIN / "noticebar", scaled(1_000_000)


def documents(count: int) -> Iterator[str]:
    """Invites to a tenth as many users, in no order of user. A third are dismissed."""
    chance = random.Random(1)
    for number in range(count):
        object_id = f"{1_600_000_000 + 60 * number:08x}{number:016x}"
        document: dict[str, object] = {
            "_id": {"$oid": object_id},
            "user_id": {"$oid": f"{chance.randrange(count // 10 + 1):024x}"},
            "key": f"project-invite-{object_id}",
            "expires": {"$date": "2099-01-01T00:00:00Z"},
            "messageOpts": {
                "userName": "Mira",
                "projectName": f"Project {number}",
                "projectId": object_id,
                "token": chance.randbytes(24).hex(),
            },
        }
        if number % 3:
            document["templateKey"] = "notification_project_invite"
        yield json.dumps(document)


def write_export(path: Path, count: int, array: bool) -> None:
    start, between, end = ("[", ",", "]\n") if array else ("", "\n", "\n")
    with path.open("w") as file:
        file.write(start)
        for number, document in enumerate(documents(count)):
            file.write(between + document if number else document)
        file.write(end)


def measure(store: Store, _rounds: int) -> None:
    export = store.folder / "export.json"
    # One array on one line, as --jsonArray writes it, is the harder form to read in pieces.
    write_export(export, DOCUMENTS, array=True)
    url = store.empty_database("imported")
    environment = clean_environment(data_dir=store.folder, database_url=url)
    for label in (f"Importing {DOCUMENTS:,} of Overleaf's documents", "Importing them again"):
        started = time.monotonic()
        process, peak = psutil.Popen([NOTICEBAR, "import-overleaf", export], env=environment), 0
        # Not ru_maxrss, which starts from the size of the process that forked it.
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
        assert process.returncode == 0, "the import failed"
        result = f"{peak / 1e6:.0f} MB at the peak, {time.monotonic() - started:.0f} s"
        print_result(label, result, "under 200 MB")
