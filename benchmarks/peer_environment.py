"""The peers, in an environment of their own."""

import sys
from functools import cache
from pathlib import Path

from tests.support.installs import uv
from tests.support.processes import ROOT

PEERS = Path(__file__).with_name("peers")


@cache
def peer_commands() -> Path:
    folder = ROOT / ".tools/peers"
    uv("venv", "--allow-existing", "--python", sys.executable, folder)
    uv("pip", "install", "--python", folder / "bin/python", "-r", PEERS / "requirements.txt")
    return folder / "bin"
