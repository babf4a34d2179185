"""The benchmarks lean on internals, so this shows when a change has left them behind."""

import os
import subprocess
import sys

from tests.support.processes import ROOT

FILL_A_STORE = """
import pkgutil
from benchmarks.__main__ import BENCHMARKS, empty_store
from benchmarks.fill import fill
from benchmarks.store import THREE_UNREAD

for benchmark in BENCHMARKS.values():
    pkgutil.resolve_name(f"benchmarks.{benchmark}")
with empty_store("sqlite") as store:
    fill(store)
    with store.host() as app:
        cookie = {"Cookie": store.credentials["host_cookies"][THREE_UNREAD[0]]}
        print(app.test_client(use_cookies=False).get("/", headers=cookie).text)
"""


def test_every_benchmark_loads_and_the_host_shows_the_notices_of_a_filled_store():
    # In a process of its own, since the scale is read on import.
    page = subprocess.check_output(
        [sys.executable, "-c", FILL_A_STORE],
        env=os.environ | {"BENCH_SCALE": "0.001"},
        cwd=ROOT,
        text=True,
    )

    assert page.count("data-notice=") == 3
    assert 'data-unread-count="3"' in page
