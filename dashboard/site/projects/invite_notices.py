"""The notice that stands for an invitation, from its sending to its end."""



from dashboard import notify, resolve, retract
from dashboard.site.models import Invite

#: By this the notice's "Join project" button tells our invitations from Overleaf's.
TOKEN_PREFIX = "nb_"


def send(invite: Invite, user_id: str) -> None:
    kind = "notification_project_invite"
    notify(user_id, kind, _data(invite), key=_key(invite), expires_at=invite.expires_at)


def reword(invite: Invite) -> None:
    pass


def settle(invite: Invite) -> None:
    resolve(_key(invite), all_users=True)


def withdraw(invite: Invite) -> None:
    """If it is unread it goes without trace. If it was read, it loses its button."""
    retract(_key(invite), all_users=True)
    settle(invite)


def _key(invite: Invite) -> str:
    return f"project-invite-{invite.id}"


def _data(invite: Invite) -> dict[str, str]:
    return {
        "userName": invite.project.owner.name,
        "projectName": invite.project.name,
        "projectId": invite.project.id,
        "token": TOKEN_PREFIX + invite.id,
    }
