"""The real parts: nodes of `noticebar serve`, their database and a mail server."""

import sys
from contextlib import suppress

import psutil
import requests

from noticebar.api import keys
from noticebar.core.runtime import runtime
from tests.chaos import host_process
from tests.chaos.chat_service import CHANNEL, running_chat_service
from tests.chaos.crew import PATIENCE
from tests.chaos.ledger import BUSY, CROWD, LEAVER, QUIET, READERS, STEADY
from tests.support.databases import running_postgres
from tests.support.mail import prefer, save_profile
from tests.support.processes import Server, free_port
from tests.support.site import Site, add_user

#: Nodes, and the workers of each.
LAYOUTS = {"sqlite": (1, 3), "postgres": (2, 2)}


class Installation:
    """Everything in it ends when `stack` closes."""

    def __init__(self, kind, folder, stack, settings):
        self.kind, self.folder, self._stack = kind, folder, stack
        self._settings = settings
        self.sqlite_file, self.maildir = folder / "noticebar.db", folder / "mail"
        self.postgres, self._database_url = None, f"sqlite:///{self.sqlite_file}"
        if kind == "postgres":
            self.postgres = stack.enter_context(running_postgres("fsync=on"))
            self._database_url = self.postgres.create_database()
        port = free_port()
        command = [sys.executable, "-m", "tests.chaos.smtp_process", self.maildir, port]
        self.mail_server = self._start_server(command, port)

        self.chat = stack.enter_context(running_chat_service())

        node_count, self.workers_per_node = LAYOUTS[kind]
        self.workers = node_count * self.workers_per_node
        self.nodes = [self._node(f"node-{number}") for number in range(node_count)]
        stack.enter_context(self.nodes[0].app(NOTICEBAR_DATABASE_WAIT_SECONDS=PATIENCE))
        self.database, self.api_key = runtime().database, keys.add("Fault test")
        self._move_in()
        for node in self.nodes:
            port = int(node.settings["public_url"].rpartition(":")[2])
            node.serve("--workers", self.workers_per_node, port=port)

    def _node(self, name):
        return Site(
            self._start_server,
            self.folder / name,
            database_url=self._database_url,
            secret_key="the nodes share this secret and the database, and nothing else",
            public_url=f"http://127.0.0.1:{free_port()}",
            smtp_url=f"smtp://127.0.0.1:{self.mail_server.port}",
            mail_from="notices@example.org",
            mails_per_minute=10_000,
            channels=self.chat.setting,
            channel_delay_seconds=0,
            **self._settings,
        )

    def _start_server(self, command, port, **options):
        server = Server(command, port, self.folder / f"port-{port}.log", **options)
        self._stack.callback(lambda: server.process and server.kill())
        return server.start()

    def _move_in(self):
        for user_id in (BUSY, QUIET, LEAVER, STEADY):
            add_user(user_id)
        for user_id in READERS:
            save_profile(user_id, email=f"{user_id}@example.org")
            prefer(user_id, email="immediate")
        # Finding that a notice has no chat address costs more than storing it. A tenth is enough.
        for user_id in CROWD[len(CROWD) // 10 :]:
            prefer(user_id, categories={"general": {"channels": {CHANNEL: False}}})
        with self.database.write() as connection:
            host_process.metadata.create_all(connection)

    def workers_of(self, node):
        return psutil.Process(node.server.process.pid).children()

    def postgres_children(self):
        postmaster = int((self.postgres.folder / "data/postmaster.pid").read_text().split()[0])
        return psutil.Process(postmaster).children()

    def health(self):
        """What each node's /healthz says, asked often enough to be likely to reach every worker."""
        return [_health_of(node) for node in self.nodes for _ in range(5 * self.workers_per_node)]

    def running_workers(self):
        return sum(len(self.workers_of(node)) for node in self.nodes)


def _health_of(node):
    with suppress(requests.RequestException):
        answer = requests.get(f"{node.url}/healthz", timeout=PATIENCE)
        return answer.status_code, answer.text
    return None, "no answer"
