"""The `demo` command."""

import os
import shlex
import shutil
import signal
import socket
import sys
import sysconfig
import tempfile
from base64 import b64encode
from contextlib import ExitStack, suppress
from pathlib import Path

import click

from noticebar.channels.push.local_service import start_push_service
from noticebar.core.settings import PREFIX, SetupError, load_settings
from noticebar.outbox.inbox_server import start_inbox_server
from noticebar.site.demo import samples
from noticebar.site.demo.channels import PUSH_FOLDER
from noticebar.site.demo.mail_views import MAIL_FOLDER
from noticebar.site.server import listeners
from noticebar.site.server.launch import spawn_server

#: The settings that a demo follows. All others could lead it to real data or real people.
_FOLLOWED = {
    PREFIX + name
    for name in ("TEMPLATES_DIR", "OVERLEAF_URL", "TOKEN_SECRET", "EMBED_ORIGINS", "LOG_FORMAT")
}


@click.command("demo")
@click.option(
    "--bind",
    metavar="HOST:PORT",
    help=f"A loopback address.  [default: {listeners.DEFAULT_BIND}, or else a free port]",
)
def demo_command(bind: str | None) -> None:
    """Run a throwaway site with sample data, on this machine only."""
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        listener = stack.enter_context(_listener(bind))
        url = listeners.url_of(listener)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="noticebar-demo-")))
        mail_port = _free_port()
        stack.callback(start_inbox_server(folder / MAIL_FOLDER, mail_port).stop)
        push_port = _free_port()
        stack.callback(start_push_service(folder / PUSH_FOLDER, push_port).stop)
        ignored = _replace_settings(
            DATA_DIR=str(folder),
            PUBLIC_URL=url,
            SMTP_URL=f"smtp://127.0.0.1:{mail_port}",
            MAIL_FROM="Noticebar demo <notices@example.org>",
            PUSH_ORIGINS=f"http://127.0.0.1:{push_port}",
            WEBHOOK_URL=f"{url}/demo/webhook",
            WEBHOOK_SECRET=f"whsec_{b64encode(os.urandom(24)).decode()}",
            CHANNEL_DELAY_SECONDS="3",
        )
        samples.create_installation()
        settings, factory = load_settings({}), "noticebar.site.demo.factory:create_demo_app"
        server = stack.enter_context(
            spawn_server(listener, settings, factory=factory, env=os.environ)
        )
        stack.callback(server.terminate)
        click.echo(_greeting(url, _notify_line(folder, ignored)))
        if server.wait():
            raise click.ClickException("The demo's server stopped. Its log is above.")


def _listener(address: str | None) -> socket.socket:
    try:
        listener = listeners.bind(address or listeners.DEFAULT_BIND)
        if not listeners.is_loopback(listener):
            listener.close()
            raise SetupError(
                "The demo lets anybody in with one click, so --bind takes only a loopback address, "
                f"such as {listeners.DEFAULT_BIND}. For a real site, use `noticebar serve`."
            )
        listeners.listen(listener)
    except SetupError:
        if address:
            raise
        return _listener("127.0.0.1:0")
    return listener


def _free_port() -> int:
    with listeners.bind("127.0.0.1:0") as probe:
        return int(probe.getsockname()[1])


def _replace_settings(**own: str) -> set[str]:
    """Put the demo's settings in place of the shell's, and give the names that were dropped."""
    ignored = {name for name in os.environ if name.upper().startswith(PREFIX)} - _FOLLOWED
    for name in ignored:
        del os.environ[name]
    os.environ.update({PREFIX + name: value for name, value in own.items()})
    return ignored


def _notify_line(folder: Path, ignored: set[str]) -> str:
    # An empty setting counts as none, so the next terminal's own database is left alone.
    emptied = sorted((ignored | {f"{PREFIX}DATABASE_URL"}) - {f"{PREFIX}DATA_DIR"})
    settings = [f"{PREFIX}DATA_DIR={shlex.quote(str(folder))}", *(f"{name}=" for name in emptied)]
    program = shutil.which("noticebar", path=sysconfig.get_path("scripts")) or sys.argv[0]
    command = [
        str(Path(program).absolute()),
        "notify",
        samples.ADA.email,
        "Hello from the terminal",
    ]
    return " ".join([*settings, shlex.join(command)])


def _greeting(url: str, notify_line: str) -> str:
    return (
        f"\nThe Noticebar demo is running at {url}/\n\n"
        "Open it and sign in with one click. Then paste this into another terminal:\n\n"
        f"  {notify_line}\n\n"
        "Ctrl-C stops the demo and deletes its data."
    )
