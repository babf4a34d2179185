"""Feeds orders to the host's process, and kills it on request."""

import itertools
import random
import subprocess
import sys
import threading

from tests.chaos.ledger import BUSY, CROWD
from tests.support.processes import ROOT


class Host:
    def __init__(self, installation, ledger, seed):
        self._installation, self._ledger = installation, ledger
        self._dice, self._numbers = random.Random(f"orders {seed}"), itertools.count()
        self._turn = threading.Lock()
        self.start()

    def start(self):
        with (self._installation.folder / "host.log").open("ab") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "tests.chaos.host_process"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=self._installation.nodes[-1].env,
                cwd=ROOT,
                text=True,
            )

    def kill(self):
        self.process.kill()
        self.process.wait()

    def keep_ordering(self, traffic):
        while traffic.goes_on(after=0.05):
            self.order()

    def order(self):
        with self._turn:
            return self._order("roll-back" if self._dice.random() < 0.2 else "commit")

    def kill_during_an_order(self, ending):
        """Say whether it got as far as `ending` says."""
        with self._turn:
            answer = self._order(ending)
            self.kill()
            self.start()
        return answer != "unknown"

    def _order(self, ending):
        number = next(self._numbers)
        user_id = self._dice.choice([BUSY, *CROWD[:20]])
        print(number, user_id, ending, file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline().strip()
        assert answer, "the host's process has ended by itself: see host.log"
        if answer == "committed":
            self._ledger.committed.add(number)
        elif answer == "abandoned":
            self._ledger.abandoned.add(number)
        return answer
