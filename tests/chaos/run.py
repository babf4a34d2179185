"""One run on one database: start everything, strike each fault, let it settle, and look."""

import random
import time
from contextlib import ExitStack, contextmanager, nullcontext
from functools import cache

from tests.chaos import mail_timers
from tests.chaos.checks import violations
from tests.chaos.crew import Crew
from tests.chaos.faults import FAULTS, schedule
from tests.chaos.host import Host
from tests.chaos.installation import Installation
from tests.chaos.ledger import QUIET, Event, Ledger
from tests.chaos.people import Steady
from tests.chaos.result import Blow, Result, read_database, read_mail
from tests.chaos.tabs import Tabs
from tests.chaos.traffic import PRODUCERS, Traffic

#: A blow that nothing felt does not count, and is struck again.
_TRIES = 8
_SECONDS_TO_SETTLE = 120


def run_faults(database, folder, *, seed, events, faults, on_blow=lambda blow: None, **settings):
    """Send at least `events` events through `faults` faults. The logs are left in `folder`."""
    began = time.monotonic()
    with ExitStack() as stack:
        run = Run(database, folder, seed, stack, settings, mass=events)
        planned = schedule(database, faults, seed)
        for place, fault in enumerate(planned, 1):
            # Each fault falls in the middle of its share of the events.
            run.send_up_to(events * (2 * place - 1) // (2 * faults))
            for _ in range(_TRIES):
                blow = run.strike(fault)
                on_blow(blow)
                if blow.has_hit:
                    break
        run.send_up_to(events)
        result = run.settle(planned)
    result.seconds = time.monotonic() - began
    return result


class Run:
    def __init__(self, database, folder, seed, stack, settings, mass):
        #: How many notices expire together.
        self.mass = mass
        self.dice, self.ledger, self.blows = random.Random(f"blows {seed}"), Ledger(), []
        crew = Crew()
        self.wait, self.comes_true, self.rests = crew.wait, crew.comes_true, crew.rests
        # Last of all, since a thread may be waiting for a process that has yet to be ended.
        stack.callback(crew.join)
        self.installation = Installation(database, folder, stack, settings)
        self.host = Host(self.installation, self.ledger, seed)
        stack.callback(self.host.kill)
        stack.callback(crew.dismissed.set)
        self.traffic = Traffic(self.installation, self.ledger, crew, seed)
        self.tabs = Tabs(self.installation, self.ledger)
        self._steady = Steady(self.installation, self.ledger)
        self._read_mail = cache(read_mail)

        crew.start(self.tabs.watch, crew, self.traffic)
        self.wait(lambda: {view.live for view in self.tabs.views} == {"socket"}, "the tabs to open")
        crew.start(mail_timers.keep_hurrying, self.installation.database, crew)
        self._senders = [crew.start(self.traffic.produce, number) for number in range(PRODUCERS)]
        self._senders.append(crew.start(self.host.keep_ordering, self.traffic))

    def send_up_to(self, total):
        self.traffic.quota = total
        while (so_far := len(self.ledger.acknowledged)) < total:
            self.wait(lambda: len(self.ledger.acknowledged) > so_far, "an event")

    def strike(self, fault):
        broadcast_id = self.traffic.publish(f"Fault {len(self.blows) + 1}")
        spares_others = FAULTS[fault].spares_others
        with self._steady.asking(fault, self.wait) if spares_others else nullcontext():
            felt = FAULTS[fault].strike(self)

        def has_caught_up(view):
            return view.unread >= len(self.blows) + 1 and broadcast_id in view.bar

        self.wait(
            lambda: all(has_caught_up(view) for view in self.tabs.views if view.user_id == QUIET),
            f"the tabs to show what was sent during {fault!r}",
        )
        self.blows.append(Blow(fault, self._in_flight, felt, time.monotonic() - self._struck_at))
        return self.blows[-1]

    # For the faults

    @contextmanager
    def rush(self):
        """All producers are at work in this block."""
        self.traffic.rush = True
        enough = len(self.ledger.acknowledged) + self.dice.randrange(30, 60)
        self.wait(lambda: len(self.ledger.acknowledged) >= enough, "the producers to get going")
        yield
        self.traffic.rush = False

    @contextmanager
    def blow(self):
        """The block is the moment at which the fault strikes."""
        self._earlier_failures = len(self.traffic.failures)
        self._in_flight, self._struck_at = len(self.traffic.in_flight), time.monotonic()
        yield
        self.traffic.send_next(Event(f"fault-{len(self.blows) + 1}", QUIET))

    def requests_cut_off(self):
        """Those that were sent before the blow and never answered."""
        self.wait(
            lambda: (
                min(self.traffic.in_flight.copy().values(), default=time.monotonic())
                > self._struck_at
            ),
            "the requests in flight to end",
        )
        return sum(not each.status and each.began < self._struck_at for each in self._failures())

    def requests_refused(self):
        return sum(each.status == 503 for each in self._failures())

    def _failures(self):
        return self.traffic.failures[self._earlier_failures :]

    # The end

    def settle(self, planned):
        """Tabs, mail and health take a moment. Give the first result that is right, or the last."""
        self.traffic.finish()
        self.wait(lambda: all(each.done() for each in self._senders), "the producers to finish")
        for each in self._senders:
            each.result()
        deadline = time.monotonic() + _SECONDS_TO_SETTLE
        while violations(result := self._look(planned)) and time.monotonic() < deadline:
            self.rests(1)
        return result

    def _look(self, planned):
        installation = self.installation
        result = Result(
            installation.kind,
            # A click may yet be answered, after the database has been read.
            self.ledger.as_it_stands(),
            planned,
            self.blows,
            self.tabs.views,
            installation.health(),
            installation.workers,
            installation.running_workers(),
        )
        read_database(result, installation.database)
        result.mails = [self._read_mail(path) for path in (installation.maildir / "new").iterdir()]
        result.chat_messages = list(installation.chat.taken)
        return result
