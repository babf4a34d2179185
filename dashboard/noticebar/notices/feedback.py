"""What an action tells the user: in a toast, or with JavaScript off on the next page."""

from flask import session
from markupsafe import Markup

from noticebar.core import htmx
from noticebar.core.rendering import render_fragment

_KEY = "noticebar_feedback"


def toast(message: str, level: str, undo_url: str | None) -> Markup:
    button = undo_url and render_fragment("noticebar/notices/undo.html", url=undo_url)
    return htmx.toast(message, level, button or "")


def keep_for_the_next_page(message: str, level: str, undo_url: str | None) -> None:
    session[_KEY] = {"message": message, "level": level, "url": undo_url}


def take() -> Markup:
    kept = session.pop(_KEY, None)
    return render_fragment("noticebar/notices/feedback.html", **kept) if kept else Markup()
