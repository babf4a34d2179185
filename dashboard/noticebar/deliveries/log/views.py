"""The admins' delivery log: what became of each event, and how the outbox is doing."""

from functools import cache
from typing import Any

import sqlalchemy as sa
from flask import abort, render_template, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import TypeAdapter, ValidationError
from sqlalchemy import Connection

from noticebar.core import clock, htmx
from noticebar.core.access import admin_required, current_recipient
from noticebar.core.fields import MAX_NAME_LENGTH, Name
from noticebar.core.rendering import render_fragment
from noticebar.core.runtime import runtime
from noticebar.core.translation import _, ngettext
from noticebar.core.web import confirm, pages_blueprint, redirect_back
from noticebar.db.once import once
from noticebar.deliveries.log import channels, people
from noticebar.deliveries.log.explanations import explain
from noticebar.notices import history_search
from noticebar.outbox import store
from noticebar.outbox.addresses import deliverable
from noticebar.outbox.models import OutboxRow, State
from noticebar.outbox.setup import mail_setup
from noticebar.outbox.smtp import EMAIL

bp = pages_blueprint("log")
_name = TypeAdapter[str](Name).validate_python


@bp.get("/admin/log")
@admin_required
def index() -> ResponseReturnValue:
    return _page({})


@bp.post("/admin/log/retry")
@bp.post("/admin/log/retry/<noticebar_id:mail_id>")
@admin_required
@once
def retry(mail_id: str | None = None) -> ResponseReturnValue:
    with runtime().database.write() as connection:
        is_all_mail = _undelivered_channels(connection, mail_id) == {EMAIL}
        count = store.retry(connection, mail_id)
    if not count:
        return _done(_("There was nothing left to retry."))
    if is_all_mail:
        return _done(
            ngettext(
                "%(num)s mail is back in the outbox.",
                "%(num)s mails are back in the outbox.",
                count,
            )
        )
    return _done(
        ngettext(
            "%(num)s message is back in the outbox.",
            "%(num)s messages are back in the outbox.",
            count,
        )
    )


def _undelivered_channels(connection: Connection, item_id: str | None) -> set[str]:
    query = sa.select(OutboxRow.channel).where(OutboxRow.state.in_([State.REFUSED, State.FAILED]))
    return set(
        connection.scalars(query.where(OutboxRow.id == item_id) if item_id else query.distinct())
    )


@bp.post("/admin/log/test")
@admin_required
@once
def send_test() -> ResponseReturnValue:
    admin, name = current_recipient() or abort(401), request.form.get("channel", "")
    if name not in channels.channels_here() - {EMAIL}:
        abort(404, _("There is no such channel."))
    label = channels.label_of(name)
    if not channels.queue_test(name, admin):
        abort(409, _("%(channel)s has no device or address for you.", channel=label))
    return _done(_("A test message for %(channel)s is in the outbox.", channel=label))


@bp.post("/admin/log/test-mail")
@admin_required
@once
def send_test_mail() -> ResponseReturnValue:
    admin = current_recipient() or abort(401)
    if not mail_setup(runtime().settings):
        abort(409, _("No mail can be sent until NOTICEBAR_SMTP_URL is set."))
    if not (address := deliverable(request.form.get("to", ""))):
        error = _("Give one address, such as ada@example.org.")
        return abort(422, error) if htmx.is_htmx() else _page({"to": error})
    with runtime().database.write() as connection:
        store.queue_test(connection, EMAIL, admin.id, address)
    form = render_fragment("noticebar/deliveries/test_mail.html", typed={"to": address}, errors={})
    return _done(
        _("A test mail to %(address)s is in the outbox.", address=address),
        htmx.partial("#nb-log-test", form),
    )


def _done(message: str, *partials: str) -> ResponseReturnValue:
    if not htmx.is_htmx():
        confirm(message)
        return redirect_back(url_for(".index"))
    values = _outbox(_exact("user", {})) | {"person": people.person}
    card = render_fragment("noticebar/deliveries/outbox.html", **values)
    return htmx.answer(htmx.partial("#nb-log-outbox", card), *partials, htmx.toast(message))


def _outbox(user_id: str | None) -> dict[str, Any]:
    """What the outbox's card shows: the latest messages of one user, or of all."""
    with runtime().database.read() as connection:
        views = channels.overview(connection, user_id)
    now = clock.now()
    sending = [
        view
        for view in views
        if view.is_here
        and any(each.due_at and (each.claim or each.due_at <= now) for each in view.messages)
    ]
    return {
        "setup": mail_setup(runtime().settings),
        "channels": views,
        "user_id": user_id,
        # A channel in trouble can stay so for days, and is asked about less often.
        "refresh_seconds": min((10 if view.status.trouble else 2 for view in sending), default=0),
    }


def _page(errors: dict[str, str]) -> ResponseReturnValue:
    admin, asked = current_recipient() or abort(401), request.args
    typed = {name: asked.get(f"{name}_is") or asked.get(name, "") for name in ("user", "key")}
    person = cache(people.person)
    key = _exact("key", errors) or _typed("key", errors)
    user_id, not_found = _user_asked_for(errors)
    # A producer may have given the user's address in place of their id.
    spellings = {typed["user"].strip(), person(user_id).address} if user_id else set()
    others = {each for given in spellings if given for each in (given, given.lower())} - {user_id}
    mistaken = sorted(each for each in others if not person(each).exists)
    with runtime().database.read() as connection:
        before = asked.get("before", type=int)
        found = history_search.search(
            connection, user_id=user_id, other_ids=mistaken, key=key, before=before
        )
    if not_found and not found.entries:
        errors["user"] = not_found
    is_wrong = errors.keys() & {"user", "key"}
    who = person(user_id) if user_id and not not_found else None
    has_card = who and (who.exists or (who.exists is None and found.entries))
    filters = {name: asked[name] for name in ("user", "user_is", "key", "key_is") if name in asked}
    page = render_template(
        "noticebar/deliveries/log.html",
        errors=errors,
        typed=typed | {"to": request.form.get("to", admin.email or "")},
        lines=None if is_wrong else [(entry, explain(entry)) for entry in found.entries],
        older_url=found.next and url_for(".index", before=found.next, **filters),  # type: ignore[arg-type]
        person=person,
        label_of=channels.label_of,
        card=people.card(who) if who and has_card else None,
        retention_days=runtime().settings.retention_days,
        **_outbox(user_id),
    )
    return page, 422 if errors else 200


def _user_asked_for(errors: dict[str, str]) -> tuple[str | None, str | None]:
    """The id. If the host knows no such user: what was typed, and the host's words."""
    if request.args.get("user_is"):
        return _exact("user", errors), None
    typed = _typed("user", errors)
    try:
        return typed and runtime().hooks.user_id_for(typed), None
    except LookupError as error:
        return typed, str(error.args[0]) if error.args else _("There is no such user.")


def _exact(field: str, errors: dict[str, str]) -> str | None:
    """The page's own links give a value exactly, since an id or a key may end in a space."""
    return _checked(field, request.args.get(f"{field}_is"), errors)


def _typed(field: str, errors: dict[str, str]) -> str | None:
    return _checked(field, request.args.get(field, "").strip(), errors)


def _checked(field: str, value: str | None, errors: dict[str, str]) -> str | None:
    try:
        return _name(value) if value else None
    except ValidationError:
        errors[field] = _(
            "An id or a key is plain text of at most %(most)s characters.", most=MAX_NAME_LENGTH
        )
        return None
