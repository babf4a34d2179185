"""Producers and users on the HTTP API. They repeat a request until it is acknowledged."""

import http.client
import json
import random
import threading
import time
from collections import deque
from contextlib import closing
from typing import NamedTuple

from tests.chaos.crew import PATIENCE
from tests.chaos.ledger import QUIET, READERS, events_from

PRODUCERS = 8
_SHARE_DISMISSED, _SHARE_REPEATED = 0.1, 0.03


class Failure(NamedTuple):
    began: float
    #: 503, or None if no answer came.
    status: int | None


class Traffic:
    """It runs flat out until `quota` events are sent or while `rush` is on, and else trickles."""

    def __init__(self, installation, ledger, crew, seed):
        self.quota, self.rush, self.sent = 0, False, 0
        self.failures = []
        #: When each connection's unanswered request began.
        self.in_flight = {}
        self._ports = [node.server.port for node in installation.nodes]
        self._headers = {
            "Authorization": f"Bearer {installation.api_key}",
            "Content-Type": "application/json",
        }
        self._ledger, self._crew, self._seed = ledger, crew, seed
        self._events, self._urgent = events_from(seed), deque()
        self._lock, self._finishing = threading.Lock(), False

    def goes_on(self, after=0):
        return self._crew.rests(after) and not self._finishing

    def finish(self):
        self._finishing = True

    def send_next(self, event):
        self._urgent.append(event)

    def produce(self, number):
        dice = random.Random(f"producer {number} {self._seed}")
        with closing(Client(self, dice)) as client:
            while self.goes_on():
                if event := self._take(trickles=number == 0):
                    self._send(client, event, dice)
                if not self._is_flat_out():
                    self._crew.rests(0.05)

    def publish(self, title):
        with closing(Client(self, random.Random(title))) as client:
            return client.post("/broadcasts", {"title": title})["id"]

    def send(self, event):
        """Send one event from this thread, until it is acknowledged."""
        with closing(Client(self, random.Random(event.name))) as client:
            self._ledger.acknowledged[event] = client.post("/notices", event.as_json())["id"]

    def _is_flat_out(self):
        return self.rush or self.sent < self.quota

    def _take(self, trickles):
        with self._lock:
            if not (self._urgent or trickles or self._is_flat_out()):
                return None
            self.sent += 1
            return self._urgent.popleft() if self._urgent else next(self._events)

    def _send(self, client, event, dice):
        ledger, answer = self._ledger, client.post("/notices", event.as_json())
        ledger.acknowledged[event] = answer["id"]
        if answer["status"] == "duplicate" and not event.key:
            ledger.stored_unanswered.add(event)
        if dice.random() < _SHARE_DISMISSED and event.user_id not in (QUIET, *READERS):
            ledger.dismissals_asked.add((event.user_id, answer["id"]))
            client.post(f"/users/{event.user_id}/notices/{answer['id']}/dismiss", {})
            ledger.dismissals_acknowledged.add((event.user_id, answer["id"]))
        if dice.random() < _SHARE_REPEATED:
            again = client.post("/notices", event.as_json())
            ledger.repeated[event] = again["status"], again["id"]

    def attempt(self, connection, path, body):
        """The answer to one request, or None if it must be repeated."""
        began, status = time.monotonic(), None
        self.in_flight[connection] = began
        try:
            connection.request("POST", f"/api/v1{path}", json.dumps(body), self._headers)
            response = connection.getresponse()
            text, status = response.read(), response.status
        except (OSError, http.client.HTTPException):
            pass
        if status not in (200, 201):
            self.failures.append(Failure(began, status))
        del self.in_flight[connection]
        if status in (200, 201):
            return json.loads(text)
        if status not in (None, 503):
            self._ledger.surprises.append(f"POST {path} was answered {status}: {text[:200]}")
        assert self._crew.rests(0.1), "the run was cut short"
        return None

    def connect(self, dice):
        return http.client.HTTPConnection("127.0.0.1", dice.choice(self._ports), timeout=PATIENCE)


class Client:
    """Keeps a connection for a while, and takes any node for the next, as a balancer would."""

    def __init__(self, traffic, dice):
        self._traffic, self._dice = traffic, dice
        self._connection = traffic.connect(dice)

    def post(self, path, body):
        deadline = time.monotonic() + PATIENCE
        while True:
            answer = self._traffic.attempt(self._connection, path, body)
            if answer is None or self._dice.random() < 0.05:
                self.close()
                self._connection = self._traffic.connect(self._dice)
            if answer is not None:
                return answer
            assert time.monotonic() < deadline, f"POST {path} was never acknowledged"

    def close(self):
        self._connection.close()
