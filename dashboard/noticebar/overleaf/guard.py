"""Who may use a listener that asks for no credentials."""

import re
from collections.abc import Iterable
from functools import lru_cache
from ipaddress import IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from wsgiref.types import WSGIEnvironment

from werkzeug.exceptions import Forbidden

Network = str | IPv4Network | IPv6Network
_HOST = re.compile(r"(?:\[(?P<ipv6>[^\]]+)\]|(?P<name>[\w.-]+))(?::\d+)?", re.ASCII)


class Guard:
    def __init__(self, networks: Iterable[Network], hosts: Iterable[str]) -> None:
        self._networks = [ip_network(network, strict=False) for network in networks]
        self._hosts = {_name_in(host) for host in hosts} - {None}
        # Overleaf comes from few addresses, and they are slow to parse. No refusal is kept.
        self._check_once = lru_cache(maxsize=256)(self._check_peer_and_host)

    def check(self, environ: WSGIEnvironment) -> None:
        self._check_once(environ.get("REMOTE_ADDR", ""), environ.get("HTTP_HOST", ""))
        # Not Sec-Fetch-Mode, which Node's own fetch() sends. "none" is an address that was typed.
        if "HTTP_ORIGIN" in environ or environ.get("HTTP_SEC_FETCH_SITE", "none") != "none":
            raise Forbidden("this port does not answer web pages")

    def _check_peer_and_host(self, peer: str, host: str) -> None:
        if not self._is_allowed(peer):
            raise Forbidden(f"{peer} is not in a network given with --overleaf-allow")
        # A web page can point its own domain at this machine, but not an address or a bare name.
        name = _name_in(host)
        if name is None or not ("." not in name or name in self._hosts or _is_address(name)):
            raise Forbidden(
                "the Host must be an IP address, a name without dots, "
                "or one of NOTICEBAR_OVERLEAF_HOSTS"
            )

    def _is_allowed(self, peer: str) -> bool:
        if not _is_address(peer):
            return False
        address = ip_address(peer)
        if isinstance(address, IPv6Address):
            address = address.ipv4_mapped or address
        return address.is_loopback or any(address in network for network in self._networks)


def _name_in(host: str) -> str | None:
    parts = _HOST.fullmatch(host.lower())
    return (parts["ipv6"] or parts["name"].removesuffix(".")) if parts else None


def _is_address(text: str) -> bool:
    try:
        ip_address(text)
    except ValueError:
        return False
    return True
