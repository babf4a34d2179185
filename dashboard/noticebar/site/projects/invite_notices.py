"""The notice that stands for an invitation, from its sending to its end."""

from noticebar import notify, resolve, retract
from noticebar.notices.commands import Reword
from noticebar.notices.send import apply_now
from noticebar.site.models import Invite

KIND = "notification_project_invite"
#: By this the notice's "Join project" button tells our invitations from Overleaf's.
TOKEN_PREFIX = "nb_"


def send(invite: Invite, user_id: str) -> None:
    notify(user_id, KIND, _data(invite), key=_key(invite), expires_at=invite.expires_at)


def reword(invite: Invite) -> None:
    """Call it after the commit."""
    apply_now(Reword(key=_key(invite), all_users=True, data=_data(invite)))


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
