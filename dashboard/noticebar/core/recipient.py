"""Who is looking."""

from dataclasses import dataclass

from noticebar.core.fields import AnyUserId, user_id_text


@dataclass(frozen=True, init=False)
class Recipient:
    """A host's user, as far as Noticebar needs to know them.

    Recipient(user.id, email=user.email, is_admin=user.is_admin)
    """

    id: str
    email: str | None
    name: str | None
    is_admin: bool

    def __init__(
        self,
        id: AnyUserId,
        email: str | None = None,
        name: str | None = None,
        is_admin: bool = False,
    ) -> None:
        vars(self).update(id=user_id_text(id), email=email, name=name, is_admin=bool(is_admin))
