"""Lets requests that arrive together share one commit, where writers must take turns anyway.

Each is answered only once that commit is durable, and if it fails they all fail.
"""

import threading
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import Connection

from noticebar.core.runtime import Runtime
from noticebar.notices.commands import Command, Notify, notify_all
from noticebar.notices.outcomes import Outcome

Result = dict[str, Outcome] | int


@dataclass(slots=True)
class _Request:
    command: Command
    answer: Result | BaseException | None = None


class SharedCommit:
    def __init__(self, current: Runtime) -> None:
        self._database = current.database
        self._waiting: deque[_Request] = deque()
        self._turn = threading.Lock()

    def apply(self, command: Command) -> Result:
        request = _Request(command)
        self._waiting.append(request)
        # Under gevent this lets the other requests that are ready get as far as this line.
        time.sleep(0)
        with self._turn:
            if request.answer is None:
                self._commit([self._waiting.popleft() for _ in range(len(self._waiting))])
        if isinstance(request.answer, BaseException):
            raise request.answer
        assert request.answer is not None
        return request.answer

    def _commit(self, requests: list[_Request]) -> None:
        answers: list[Result | BaseException]
        try:
            with self._database.write() as connection:
                answers = list(_apply(connection, [request.command for request in requests]))
        except BaseException as error:
            answers = [error] * len(requests)
        for request, answer in zip(requests, answers, strict=True):
            request.answer = answer


def _apply(connection: Connection, commands: list[Command]) -> Iterator[Result]:
    events: list[Notify] = []
    for command in commands:
        if isinstance(command, Notify):
            events.append(command)
        else:
            yield from notify_all(connection, events)
            events = []
            yield command.apply(connection)
    yield from notify_all(connection, events)
