"""Which links from producers and admins may be shown."""

import re

# Browsers read a backslash as a slash, and skip tabs and line breaks: "/\t/host" leaves the site.
_LOCAL_PATH = r"/(?![/\\])"
_ALLOWED = re.compile(rf"(?:https?://[^/\\]|mailto:|{_LOCAL_PATH})[^\x00-\x1f\x7f]*", re.IGNORECASE)


def safe_link(url: object) -> str | None:
    """The link if it is http, https, mailto or a local path; otherwise None."""
    if isinstance(url, str) and _ALLOWED.fullmatch(url := url.strip()):
        return url
    return None


def local_path(url: object) -> str | None:
    link = safe_link(url)
    return link if link and link.startswith("/") else None
