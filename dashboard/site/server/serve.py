"""`noticebar serve`."""

import logging
import socket
from collections.abc import Sequence

import click

from dashboard.core.runtime import runtime
from dashboard.core.settings import SetupError, load_settings
from dashboard.site.server import listeners
from dashboard.site.server.launch import run_server
from dashboard.site.server.networks import Network, parse_networks
from dashboard.site.server.start_up import clear_errors

log = logging.getLogger("noticebar")


@click.command("serve")
@click.option("--bind", default=listeners.DEFAULT_BIND, show_default=True, metavar="HOST:PORT")
@click.option(
    "--workers",
    default=1,
    type=click.IntRange(1, 256),
    show_default=True,
    help="Processes to run: at most one for each core.",
)
@click.option("--overleaf-bind", metavar="HOST:PORT", help="Also answer Overleaf, on this address.")
@click.option(
    "--overleaf-allow",
    multiple=True,
    metavar="CIDR",
    help="A network that may use the Overleaf address. Needed beyond loopback; may be repeated.",
)
def serve_command(
    bind: str, workers: int, overleaf_bind: str | None, overleaf_allow: Sequence[str]
) -> None:
    """Migrate, then serve pages, API, sockets and background work."""
    from dashboard.site.factory import create_app

    with clear_errors():
        settings = load_settings({})
        allowed = parse_networks(overleaf_allow, "--overleaf-allow")
        site = listeners.bind(bind)
        overleaf = _bind_for_overleaf(overleaf_bind, allowed)
        url = settings.public_url or listeners.url_of(site)
        with create_app().app_context():
            runtime().database.engine.dispose()
        listeners.listen(site)
        lines = [f"Noticebar is running at {url}/"]
        if overleaf:
            listeners.listen(overleaf, "--overleaf-bind")
            lines.append(f"Overleaf can post to {listeners.url_of(overleaf)}")
        click.echo("\n".join(lines))
        run_server(site, settings, workers=workers, overleaf=overleaf, overleaf_allow=allowed)


def _bind_for_overleaf(address: str | None, allowed: Sequence[Network]) -> socket.socket | None:
    if address is None:
        if allowed:
            raise SetupError("--overleaf-allow needs --overleaf-bind")
        return None
    listener = listeners.bind(address, "--overleaf-bind")
    if not allowed and not listeners.is_loopback(listener):
        listener.close()
        raise SetupError(
            f"--overleaf-bind {address} is beyond loopback, and that port asks for no credentials. "
            "Say who may use it, for example --overleaf-allow 10.0.0.0/24."
        )
    return listener
