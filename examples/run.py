"""Start an example site, and Noticebar beside it: `python examples/run.py django` or `fastapi`.

Both keep their data in a temporary folder, which goes when Ctrl-C stops them.
"""

import argparse
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

NOTICEBAR = Path(sys.executable).with_name("noticebar")


def settings_for(example, folder, port, noticebar_port):
    settings = {
        # Noticebar's
        "NOTICEBAR_DATA_DIR": folder,
        "NOTICEBAR_DATABASE_URL": f"sqlite:///{folder}/noticebar.db",
        "NOTICEBAR_EMBED_ORIGINS": f"http://localhost:{port}",
        # Shared
        "NOTICEBAR_TOKEN_SECRET": secrets.token_hex(32),
        # The site's
        "NOTICEBAR_URL": f"http://127.0.0.1:{noticebar_port}",
        "SECRET_KEY": secrets.token_hex(32),
        "PORT": str(port),
    }
    if (kinds := example / "noticebar-templates").is_dir():
        settings["NOTICEBAR_TEMPLATES_DIR"] = str(kinds)
    return settings


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def run(example, port, noticebar_port, stack):
    folder = stack.enter_context(TemporaryDirectory())
    env = os.environ | settings_for(example, folder, port, noticebar_port)

    def start(command, port):
        server = stack.enter_context(subprocess.Popen(command, env=env, cwd=folder))
        stack.callback(server.terminate)
        while not is_listening(port):
            if server.poll() is not None:
                sys.exit(server.returncode)
            time.sleep(0.1)
        return server

    start([NOTICEBAR, "serve", "--bind", f"127.0.0.1:{noticebar_port}"], noticebar_port)
    key = subprocess.check_output([NOTICEBAR, "keys", "add", example.name], env=env, text=True)
    env["NOTICEBAR_API_KEY"] = key.strip()
    site = start([sys.executable, example / "app.py"], port)
    print(f"\nThe example is at http://localhost:{port}", flush=True)
    site.wait()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("example", choices=["django", "fastapi"])
    parser.add_argument("--port", type=int, default=9000)
    parser.add_argument("--noticebar-port", type=int, default=9001)
    asked = parser.parse_args()
    for option, port in [("--port", asked.port), ("--noticebar-port", asked.noticebar_port)]:
        if is_listening(port):
            parser.error(f"port {port} is taken: choose another with {option}")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        run(
            Path(__file__).resolve().parent / asked.example, asked.port, asked.noticebar_port, stack
        )
