"""The system's Firefox, driven over WebDriver BiDi. Playwright drives only its own build."""

import itertools
import json
import re
import shutil
import subprocess

import pytest
from websockets.sync.client import connect

from tests.support.processes import wait_until

# It is to reach nothing but the test's server.
_PREFERENCES = 'user_pref("network.dns.disabled", true);'
# Firefox logs these as errors of the page if that is left while its socket is still connecting.
_CUT_OFF = re.compile(r"establish a connection to the server at ws:|^The connection to ws:")


class BidiError(Exception):
    pass


class Firefox:
    def __init__(self, connection):
        self._connection, self._ids = connection, itertools.count()
        #: Uncaught exceptions in pages.
        self.faults = []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])

    def send(self, method, **params):
        command_id = next(self._ids)
        self._connection.send(json.dumps({"id": command_id, "method": method, "params": params}))
        while (message := json.loads(self._connection.recv(90))).get("id") != command_id:
            entry = message["params"]
            is_error = (entry["type"], entry["level"]) == ("javascript", "error")
            if is_error and not _CUT_OFF.search(entry["text"]):
                self.faults.append(entry["text"])
        if message["type"] == "error":
            raise BidiError(f"{method}: {message['error']}: {message['message']}")
        return message["result"]


class FirefoxTab:
    """A tab with cookies of its own."""

    Interrupted = BidiError

    def __init__(self, firefox):
        self._send = firefox.send
        self._device = self._send("browser.createUserContext")["userContext"]
        created = self._send("browsingContext.create", type="tab", userContext=self._device)
        self._id = created["context"]

    def goto(self, url):
        self._send("browsingContext.navigate", context=self._id, url=url, wait="complete")

    def evaluate(self, expression):
        answer = self._send(
            "script.evaluate",
            expression=f"JSON.stringify(({expression}) ?? null)",
            target={"context": self._id},
            awaitPromise=False,
        )
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return json.loads(answer["result"]["value"])

    def click_at(self, x, y, times):
        press = [{"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        self._act("pointer", [{"type": "pointerMove", "x": x, "y": y}, *press * times])

    def type(self, text):
        self._act("key", [{"type": way, "value": c} for c in text for way in ("keyDown", "keyUp")])

    def close(self):
        self._send("browser.removeUserContext", userContext=self._device)

    def _act(self, kind, actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self._send("input.performActions", context=self._id, actions=[source])
        # Two clicks in a row would otherwise count as a double click.
        self._send("input.releaseActions", context=self._id)


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "Install Firefox: these tests need firefox-esr or firefox on the PATH."
    profile = tmp_path_factory.mktemp("firefox")
    (profile / "user.js").write_text(_PREFERENCES)
    command = [program, "--headless", "--no-remote", "--profile", profile]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*command, "--remote-debugging-port", "0"], **quiet) as process:
        try:
            announced = profile / "WebDriverBiDiServer.json"
            wait_until(lambda: announced.exists() and announced.read_text(), "Firefox to start")
            port = json.loads(announced.read_text())["ws_port"]
            address = f"ws://127.0.0.1:{port}/session"
            with connect(address, proxy=None, open_timeout=60, ping_interval=None) as connection:
                yield Firefox(connection)
        finally:
            process.terminate()
