"""Which links from producers and admins may be shown."""

import re

from noticebar.core.runtime import runtime

_ALWAYS_ALLOWED = frozenset({"http", "https", "mailto", "tel", "sms"})
# Browsers read a backslash as a slash, and skip tabs and line breaks: "/\t/host" leaves the site.
_LINK = re.compile(
    r"(?:/(?![/\\])|https?://[^/\\]|(?!https?:)(?P<scheme>[a-z][a-z0-9+.-]*):)[^\x00-\x1f\x7f]*",
    re.IGNORECASE | re.ASCII,
)


def allowed_schemes() -> frozenset[str]:
    return _ALWAYS_ALLOWED.union(runtime().settings.link_schemes)


def safe_link(url: object) -> str | None:
    """The link if it is a local path or has an allowed scheme; otherwise None."""
    link = _LINK.fullmatch(url.strip()) if isinstance(url, str) else None
    if link and (not link["scheme"] or link["scheme"].lower() in allowed_schemes()):
        return link[0]
    return None


def local_path(url: object) -> str | None:
    link = safe_link(url)
    return link if link and link.startswith("/") else None
