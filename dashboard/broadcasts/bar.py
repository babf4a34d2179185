"""The broadcast bar."""

from markupsafe import Markup

from dashboard.core.recipient import Recipient


def bar_in_page(recipient: Recipient | None) -> Markup:
    return Markup()
