"""Styles and scripts, compressed, under an address that changes whenever any of them does."""

import gzip
import re
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path

from flask import Blueprint, Response, abort, request, url_for

from noticebar.core.folders import STATIC

bp = Blueprint("assets", __name__)
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


@dataclass(frozen=True)
class Asset:
    mimetype: str
    plain: bytes
    compressed: bytes


@cache
def _assets() -> dict[str, Asset]:
    """Each file by its path, but a folder's style sheets as one: `site/*.css` is `site.css`."""
    contents: dict[tuple[str, str], bytes] = {}
    for path in sorted(STATIC.rglob("*")):
        if path.suffix in _TYPES:
            served = path.parent.with_suffix(".css") if path.suffix == ".css" else path
            key = served.relative_to(STATIC).as_posix(), _TYPES[path.suffix]
            contents[key] = contents.get(key, b"") + _served(path)
    return {
        name: Asset(mimetype, content, gzip.compress(content, mtime=0))
        for (name, mimetype), content in contents.items()
    }


def _served(path: Path) -> bytes:
    """What every dashboard loads goes without its comments and indentation."""
    content = path.read_bytes()
    if path.parent == STATIC / "js":
        return re.sub(rb"(?m)^ *(//.*|/\*\*.*\*/)?", b"", content)
    if path.suffix == ".css":
        return re.sub(rb"(?ms)/\*.*?\*/|^ +|(?<=[{;]) | (?=[{}])", b"", content)
    return content


@cache
def release() -> str:
    return sha256(b"".join(asset.plain for asset in _assets().values())).hexdigest()[:12]


def asset_url(name: str) -> str:
    return url_for("noticebar.assets.serve", version=release(), name=name)


@bp.get("/assets/<version>/<path:name>")
def serve(version: str, name: str) -> Response:
    asset = _assets().get(name) or abort(404)
    response = Response(asset.plain, mimetype=asset.mimetype)
    if request.accept_encodings["gzip"]:
        response.data, response.content_encoding = asset.compressed, "gzip"
    response.vary.add("Accept-Encoding")
    # During a rolling upgrade, another release's address must not pin these files for good.
    response.headers["Cache-Control"] = (
        "public, max-age=31536000, immutable" if version == release() else "no-cache"
    )
    return response
