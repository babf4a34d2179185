"""The peak memory and time of `noticebar import-overleaf`, on a first run and a repeat.

python benchmarks/import_memory.py [--documents 1000000] [--array] [--database-url URL]
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import click

NOTICEBAR = Path(sys.executable).with_name("noticebar")
PROMISED_MEGABYTES = 200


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


def measure(export: Path, environment: dict[str, str]) -> tuple[float, float]:
    started = time.monotonic()
    process = subprocess.Popen([NOTICEBAR, "import-overleaf", export], env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException("the import failed")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return peak_bytes / 1e6, time.monotonic() - started


@click.command(help=__doc__)
@click.option("--documents", "count", default=1_000_000, show_default=True)
@click.option("--array", is_flag=True, help="One array on one line, as --jsonArray writes it.")
@click.option("--database-url", default="", help="An empty database. The default is SQLite.")
def main(count: int, array: bool, database_url: str) -> None:
    with tempfile.TemporaryDirectory(prefix="noticebar-import-") as folder:
        export = Path(folder, "export.json")
        write_export(export, count, array)
        environment = {
            name: value for name, value in os.environ.items() if not name.startswith("NOTICEBAR_")
        } | {"NOTICEBAR_DATA_DIR": folder, "NOTICEBAR_DATABASE_URL": database_url}
        click.echo(f"{count:,} documents, {export.stat().st_size / 1e6:,.0f} MB")
        for run in ("First run", "Repeat"):
            megabytes, seconds = measure(export, environment)
            click.echo(f"{run}: {megabytes:.0f} MB at the peak, {seconds:.0f} s")
            if megabytes >= PROMISED_MEGABYTES:
                raise click.ClickException(f"that is over {PROMISED_MEGABYTES} MB")


if __name__ == "__main__":
    main()
