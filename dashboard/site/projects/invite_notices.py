"""The notice that stands for an invitation, from its sending to its end."""

import json

import sqlalchemy as sa

from dashboard import notify, resolve, retract
from dashboard.core import feed
from dashboard.core.runtime import runtime
from dashboard.notices.models import HOLDS_KEY, NOT_DISMISSED, n, notices
from dashboard.site.models import Invite

KIND = "notification_project_invite"
#: By this the notice's "Join project" button tells our invitations from Overleaf's.
TOKEN_PREFIX = "nb_"


def send(invite: Invite, user_id: str) -> None:

    notify(user_id, KIND, _data(invite), key=_key(invite), expires_at=invite.expires_at)


def reword(invite: Invite) -> None:
    """Call it after the commit. `force` would make the notice unread, and mail it again."""
    held = HOLDS_KEY & NOT_DISMISSED & (n.key == _key(invite))
    payload = json.dumps(_data(invite))
    with runtime().database.write() as connection:
        if holders := connection.scalars(sa.select(n.user_id).where(held)).all():
            feed.touch(connection, holders)
            connection.execute(notices.update().where(held).values(data=payload))


def settle(invite: Invite) -> None:
    resolve(_key(invite), all_users=True)


def withdraw(invite: Invite) -> None:
    """If it is unread it goes without trace. If it was read, it loses its button."""
    retract(_key(invite), all_users=True)
    settle(invite)


def token_of(invite: Invite) -> str:
    return TOKEN_PREFIX + invite.id


def _key(invite: Invite) -> str:
    return f"project-invite-{invite.id}"


def _data(invite: Invite) -> dict[str, str]:
    return {
        "userName": invite.project.owner.name,
        "projectName": invite.project.name,
        "projectId": invite.project.id,
        "token": token_of(invite),
    }
