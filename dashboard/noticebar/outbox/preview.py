"""Shows a mail's HTML in a frame, since a page's strict CSP would strip its inline styles."""

from flask import Response


def preview_response(html: str, *, links: bool = True) -> Response:
    """The frame's document: styled, but with no script, form or request of its own.

    A mail's links open a new tab, so without `links` they do nothing.
    """
    popups = " allow-popups allow-popups-to-escape-sandbox" if links else ""
    policy = (
        "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; "
        f"frame-ancestors 'self'; sandbox allow-same-origin{popups}"
    )
    headers = {
        "Content-Security-Policy": policy,
        "X-Frame-Options": "SAMEORIGIN",
        "Cache-Control": "no-store",
    }
    return Response(html, mimetype="text/html", headers=headers)
