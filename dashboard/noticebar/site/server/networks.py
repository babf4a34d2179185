"""Addresses and networks as an operator types them."""

from collections.abc import Iterable
from ipaddress import IPv4Network, IPv6Network, ip_network

from noticebar.core.settings import SetupError

Network = IPv4Network | IPv6Network


def parse_networks(typed: Iterable[str], where: str) -> list[Network]:
    networks = []
    for word in " ".join(typed).replace(",", " ").split():
        try:
            networks.append(ip_network(word, strict=False))
        except ValueError:
            raise SetupError(
                f"{where}: {word!r} is not an IP address or a network such as 10.0.0.0/8"
            ) from None
    return networks
