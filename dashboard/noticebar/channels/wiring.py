"""Every channel, and the pages that they bring."""

from noticebar.channels import chat
from noticebar.channels.email import gallery, unsubscribe
from noticebar.channels.email.channel import Email
from noticebar.deliveries.wiring import wiring_for

CHANNELS = [Email()]

WIRING = wiring_for(CHANNELS, blueprints=[unsubscribe.bp, gallery.bp], also=chat.set_up)
