"""Makes the tests' host choose a page's language as the standalone app does."""

from noticebar import Recipient
from noticebar.preferences import languages


def let_users_choose(app):
    current = app.extensions["noticebar"]
    signed_in = current.hooks.current_recipient

    def with_their_choice():
        if (recipient := signed_in()) is None:
            return None
        with current.database.read() as connection:
            chosen = languages.chosen_locale(connection, recipient.id)
        return Recipient(**vars(recipient) | {"locale": chosen})

    current.hooks.current_recipient = with_their_choice
    languages.let_users_choose(current)
