"""The tags that a page needs in its head."""

from markupsafe import Markup

from dashboard.core.assets import asset_url
from dashboard.core.recipient import Recipient


def head_tags(recipient: Recipient | None) -> Markup:
    return Markup('<link rel="stylesheet" href="{}">').format(asset_url("noticebar.css"))
