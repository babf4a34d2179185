"""The admins' gallery: each kind's example, as a page and as a mail show it."""

import json
from datetime import UTC, timedelta

from flask import Response, abort, render_template, request

from noticebar.channels.email.letter import entry_for
from noticebar.core import clock
from noticebar.core.access import admin_required
from noticebar.core.web import pages_blueprint, render_fragment
from noticebar.notices.kinds import Kind, all_kinds
from noticebar.notices.models import Notice, State
from noticebar.notices.wording import wording_of
from noticebar.outbox.preview import preview_response

bp = pages_blueprint("gallery")


@bp.get("/admin/kinds")
@admin_required
def index() -> str:
    kinds = sorted(all_kinds().values(), key=lambda kind: (kind.name != "message", kind.name))
    examples = [(kind, _example(kind, number)) for number, kind in enumerate(kinds)]
    return render_template(
        "noticebar/digests/gallery.html",
        examples=[(kind, notice, wording_of(notice)) for kind, notice in examples],
        example_json=lambda data: json.dumps(data, indent=2, ensure_ascii=False),
    )


@bp.get("/admin/kinds/mail")
@admin_required
def in_mail() -> Response:
    kind = all_kinds().get(request.args.get("kind", "")) or abort(404, "There is no such kind.")
    entry = entry_for(_example(kind, 0), UTC)
    html = render_fragment("noticebar/digests/example.html", entry=entry)
    return preview_response(html, links=False)


def _example(kind: Kind, number: int) -> Notice:
    now = clock.now()
    return Notice(
        id=f"{number:024x}",
        user_id="example",
        state=State.UNREAD,
        version=0,
        kind=kind.name,
        category=kind.category,
        origin="app",
        count=1,
        key=None,
        group_key=None,
        created_at=now,
        updated_at=now,
        expires_at=now + timedelta(days=7),
        snoozed_until=None,
        data=kind.example,
        earlier=[],
    )
