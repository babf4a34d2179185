"""Keeps a host's copies of Noticebar's templates working, if they predate htmx's attributes."""

import re

from jinja2.ext import Extension

_VALUE = r'("(?:\{\{.*?\}\}|[^"])*")'
_OURS = "data-hx-ignore data-hx-disable"
_IN_POPOVER = 'hx-swap="outerMorph" hx-sync="closest .nb-popover:{}"'
# The attributes that the macros of parts.html write now, for those that were written by hand.
_REWRITES = [
    (
        rf"action={_VALUE}(\s+)data-nb-action\b",
        rf'action=\1\2hx-post=\1 hx-sync="this:drop" {_OURS}',
    ),
    (
        rf'(id="nb-centre"\s+)data-nb-refresh={_VALUE}',
        r'\1hx-get=\2 hx-trigger="nb-notices from:document, nb-broadcasts from:document, '
        rf'nb-days from:document" hx-swap="outerMorph" hx-sync="this:queue last" {_OURS}',
    ),
    (
        rf"data-nb-refresh={_VALUE}",
        r'hx-get=\1 hx-trigger="nb-notices from:document" '
        f"{_IN_POPOVER.format('queue last')} {_OURS}",
    ),
    (
        rf"data-nb-load={_VALUE}",
        rf'hx-get=\1 hx-target="closest .nb-popover__content" {_IN_POPOVER.format("replace")}',
    ),
    (
        rf"action={_VALUE}([^<>]* data-nb-preferences)>",
        r'action=\1\2 hx-post=\1 hx-trigger="change, submit" hx-sync="this:queue last" '
        f'hx-config="keepalive:true" {_OURS}>',
    ),
    (r'(class="[^"]*\bnb-page\b[^"]*") hx-boost="false"', rf'\1 id="nb-page" {_OURS}'),
]


class OlderOverrides(Extension):
    """It changes a template's source as that is compiled, so no user's text is ever touched."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        if name and name.startswith("noticebar/"):
            for pattern, replacement in _REWRITES:
                source = re.sub(pattern, replacement, source)
        return source
