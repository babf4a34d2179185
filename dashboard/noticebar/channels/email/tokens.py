"""The signed part of an unsubscribe link. It names a user, and is good for nothing else."""

from flask import current_app
from itsdangerous import BadData, URLSafeSerializer


def token_for(user_id: str) -> str:
    return _serializer().dumps(user_id)


def user_of(token: str) -> str | None:
    try:
        user_id: str = _serializer().loads(token)
    except BadData:
        return None
    return user_id


def _serializer() -> URLSafeSerializer:
    # It never expires: the link in an old mail must still work. The last key is the one that signs.
    config = current_app.config
    keys = [*(config["SECRET_KEY_FALLBACKS"] or ()), config["SECRET_KEY"]]
    return URLSafeSerializer(keys, salt="noticebar.unsubscribe")
