"""`overleaf()` in a kind's template."""

from urllib.parse import quote

from noticebar.core.runtime import Runtime, runtime


def set_up(current: Runtime) -> None:
    current.kind_globals["overleaf"] = _page


def _page(path: str, *parts: object) -> str | None:
    """A page of the Overleaf site, if one is set. Each `{}` in the path takes a part, quoted."""
    site = runtime().settings.overleaf_url
    return site + path.format(*(quote(str(part), safe="") for part in parts)) if site else None
