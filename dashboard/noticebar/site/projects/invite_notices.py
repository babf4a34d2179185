"""The notice that stands for an invitation, from its sending to its end."""

from noticebar import notify, resolve, retract, update
from noticebar.site.models import Invite

KIND = "notification_project_invite"


def send(invite: Invite, user_id: str) -> None:
    notify(
        user_id,
        KIND,
        _data(invite),
        key=_key(invite),
        expires_at=invite.expires_at,
        actor=invite.project.owner.actor,
    )


def refresh(invite: Invite) -> None:
    update(_key(invite), _data(invite), all_users=True)


def end(invite: Invite, how: str) -> None:
    """The notice loses its button, and says that it was accepted, declined or withdrawn."""
    update(_key(invite), _data(invite) | {"ended": how}, all_users=True)
    resolve(_key(invite), all_users=True)


def withdraw(invite: Invite) -> None:
    """If it is unread it goes without trace."""
    retract(_key(invite), all_users=True)
    end(invite, "withdrawn")


def _key(invite: Invite) -> str:
    return f"project-invite-{invite.id}"


def _data(invite: Invite) -> dict[str, str]:
    return {
        "userName": invite.project.owner.name,
        "projectName": invite.project.name,
        "projectId": invite.project.id,
        "token": invite.token,
    }
