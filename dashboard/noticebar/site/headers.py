"""What a browser may do with the site's pages."""

from flask import Response

_POLICY = "; ".join(
    [
        "default-src 'self'",
        "object-src 'none'",
        "base-uri 'none'",
        "form-action 'self'",
        "frame-ancestors 'self'",
    ]
)


def secure(response: Response) -> Response:
    headers = response.headers
    if response.status_code != 304:
        headers["X-Content-Type-Options"] = "nosniff"
        if response.mimetype == "text/html":
            headers.setdefault("Content-Security-Policy", _POLICY)
            # A one-time link is in the address bar while its page is open.
            headers.setdefault("Referrer-Policy", "same-origin")
    return response
