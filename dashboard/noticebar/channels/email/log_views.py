"""The admins' delivery log: what became of each event, and how the outbox is doing."""

from flask import abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import TypeAdapter, ValidationError

from noticebar.channels.email.explanations import explain
from noticebar.channels.email.reader import reader
from noticebar.core.access import admin_required, current_recipient
from noticebar.core.fields import Name, describe
from noticebar.core.runtime import runtime
from noticebar.core.web import confirm, pages_blueprint, redirect_back
from noticebar.notices import history_search
from noticebar.outbox import store
from noticebar.outbox.addresses import deliverable
from noticebar.outbox.setup import mail_setup
from noticebar.outbox.status import latest, outbox_status
from noticebar.outbox.trial import queue_test_mail

bp = pages_blueprint("log")
_MAILS_OF_EACH_STATE = 5
_name = TypeAdapter[str](Name).validate_python


@bp.get("/admin/log")
@admin_required
def index() -> ResponseReturnValue:
    return _page({})


@bp.post("/admin/log/retry")
@bp.post("/admin/log/retry/<noticebar_id:mail_id>")
@admin_required
def retry(mail_id: str | None = None) -> ResponseReturnValue:
    with runtime().database.write() as connection:
        count = store.retry(connection, mail_id)
    confirm(
        f"{count:,} {'mail is' if count == 1 else 'mails are'} back in the outbox."
        if count
        else "There was nothing left to retry."
    )
    return redirect_back(url_for(".index"))


@bp.post("/admin/log/test-mail")
@admin_required
def send_test_mail() -> ResponseReturnValue:
    admin = current_recipient() or abort(401)
    if not mail_setup(runtime().settings):
        abort(409, "No mail can be sent until NOTICEBAR_SMTP_URL is set.")
    if not (address := deliverable(request.form.get("to", ""))):
        return _page({"to": "Give one address, such as ada@example.org."})
    queue_test_mail(admin.id, address)
    confirm(f"A test mail to {address} is in the outbox. Reload to see the server's answer.")
    return redirect(url_for(".index"), 303)


def _page(errors: dict[str, str]) -> ResponseReturnValue:
    admin = current_recipient() or abort(401)
    user_id, key = _filter("user", errors), _filter("key", errors)
    asked = request.args
    typed = {name: asked.get(f"{name}_is") or asked.get(name, "") for name in ("user", "key")}
    is_wrong = errors.keys() & {"user", "key"}
    with runtime().database.read() as connection:
        before = asked.get("before", type=int)
        found = history_search.search(connection, user_id=user_id, key=key, before=before)
        status = outbox_status(connection)
        mails = latest(connection, "email", user_id, _MAILS_OF_EACH_STATE)
    page = render_template(
        "noticebar/digests/log.html",
        errors=errors,
        typed=typed | {"to": request.form.get("to", admin.email or "")},
        lines=None if is_wrong else [(entry, explain(entry)) for entry in found.entries],
        older_url=found.next and url_for(".index", user_is=user_id, key_is=key, before=found.next),
        reader=user_id and reader(user_id),
        setup=mail_setup(runtime().settings),
        status=status,
        mails=mails,
        retention_days=runtime().settings.retention_days,
    )
    return page, 422 if errors else 200


def _filter(field: str, errors: dict[str, str]) -> str | None:
    # The page's own links give a value exactly, since an id or a key may end in a space.
    exact = request.args.get(f"{field}_is")
    try:
        if exact:
            return _name(exact)
        if typed := request.args.get(field, "").strip():
            return runtime().hooks.user_id_for(_name(typed)) if field == "user" else _name(typed)
    except ValidationError as error:
        errors[field] = describe(error)
    except LookupError as error:
        errors[field] = str(error.args[0]) if error.args else "There is no such user."
    return None
