"""Serves tabs that were opened before Noticebar's markup used htmx's attributes.

Their script reads attributes of its own. A reload would lose what is typed in the host's page.
"""

import re

from flask import Response, request

_ADDITIONS = [
    (re.compile(pattern), rf" {addition}\g<0>")
    for pattern, addition in [
        (r' hx-post="', "data-nb-action"),
        (r' hx-get=("[^"]*")(?= hx-trigger="nb-notices)', r"data-nb-refresh=\1"),
        (r' hx-get=("[^"]*")(?= hx-target=)', r"data-nb-load=\1"),
        (r' class="nb-toast__text"', "data-nb-toast"),
    ]
]


def with_their_attributes(html: str) -> str:
    # Markup would escape what is added.
    html = str(html)
    for pattern, replacement in _ADDITIONS:
        html = pattern.sub(replacement, html)
    return html


def adapt(response: Response) -> Response:
    """An after_request hook. That script sends everything from a form with no id."""
    headers = request.headers
    is_theirs = headers.get("HX-Source") == "form" and "X-Noticebar-Script" not in headers
    if is_theirs and (request.blueprint or "").startswith(("noticebar.", "site_")):
        if request.blueprint == "noticebar.preferences" and response.status_code == 200:
            response.headers["HX-Refresh"] = "true"
        elif response.mimetype == "text/html":
            response.set_data(with_their_attributes(response.get_data(as_text=True)))
    return response
