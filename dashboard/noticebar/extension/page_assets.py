"""The style sheets and scripts that one page adds, under the nonce that `head()` was given."""

from secrets import token_hex

from flask import request
from markupsafe import Markup

from noticebar.core.assets import asset_url

_NONCE = "noticebar.nonce"


def remember_nonce(nonce: str | None) -> None:
    request.environ[_NONCE] = nonce


def styles(name: str) -> Markup:
    return Markup('<link rel="stylesheet" href="{}"{}>').format(asset_url(name), _nonce())


def script(name: str) -> Markup:
    # A module runs once for each address, and a host's hx-boost may swap this page in many times.
    address = f"{asset_url(name)}#{token_hex(4)}"
    return Markup('<script type="module" src="{}"{}></script>').format(address, _nonce())


def _nonce() -> Markup:
    nonce = request.environ.get(_NONCE)
    return Markup(' nonce="{}"').format(nonce) if nonce else Markup()
