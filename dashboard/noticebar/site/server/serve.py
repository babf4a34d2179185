"""`noticebar serve`."""

import logging
import socket
from collections.abc import Sequence

import click

from noticebar.core.runtime import runtime
from noticebar.core.settings import Settings, SetupError, load_settings
from noticebar.operations import connections
from noticebar.outbox.setup import links_to
from noticebar.site.accounts.links import setup_link
from noticebar.site.database import db
from noticebar.site.factory import create_app
from noticebar.site.server import listeners
from noticebar.site.server.launch import run_server
from noticebar.site.server.networks import Network, parse_networks
from noticebar.site.server.start_up import claim_secret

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
    settings = load_settings({})
    allowed = parse_networks(overleaf_allow, "--overleaf-allow")
    site = listeners.bind(bind)
    overleaf = _bind_for_overleaf(overleaf_bind, allowed)
    url = settings.public_url or listeners.url_of(site)
    link = _make_ready(url, settings, workers)

    listeners.listen(site)
    greeting = [f"Noticebar is running at {url}/"]
    if settings.public_url:
        greeting.append(f"It listens on {listeners.url_of(site)}")
    if overleaf:
        listeners.listen(overleaf, "--overleaf-bind")
        greeting.append(f"Overleaf can post to {listeners.url_of(overleaf)}")
    invitation = [f"There is no admin yet. This link makes one, once: {link}"] if link else []
    if settings.log_format == "json":
        log.info("%s", ". ".join(greeting))
        greeting = []
    # The link is a token, so it is never a record of the log.
    click.echo("".join(f"{line}\n" for line in greeting + invitation), nl=False)
    run_server(site, settings, workers=workers, overleaf=overleaf, overleaf_allow=allowed)


def _make_ready(url: str, settings: Settings, workers: int) -> str | None:
    """Meet here whatever would stop a worker. Give the set-up link, if there is no admin."""
    app = create_app(**links_to(url, settings))
    with app.app_context():
        claim_secret(app)
        if shortage := connections.shortage(runtime().database, workers):
            log.warning("%s", shortage)
        link = setup_link(url)
        db.session.remove()
        db.engine.dispose()
        runtime().database.close()
    return link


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
