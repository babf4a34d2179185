"""Noticebar installed as a user installs it, away from the checkout."""

import subprocess
import sys

import pytest

from tests.support.processes import BIN, ROOT


def uv(*arguments):
    subprocess.run([BIN / "uv", "--quiet", *arguments], check=True)


def install(folder, *requirements):
    """Make an empty environment, install into it, and give its folder of commands."""
    uv("venv", "--python", sys.executable, folder)
    pins = ROOT / "constraints.txt"
    uv("pip", "install", "--python", folder / "bin/python", "--constraint", pins, *requirements)
    return folder / "bin"


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    """Built from the source distribution, so that is tested too."""
    folder = tmp_path_factory.mktemp("dist")
    uv("build", "--out-dir", folder, ROOT)
    (built,) = folder.glob("*.whl")
    return built
