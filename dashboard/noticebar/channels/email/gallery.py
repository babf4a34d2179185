"""The admins' gallery: each kind's example, as a page and as a mail show it."""

import json

from flask import Response, abort, render_template, request

from noticebar.channels.email.rendering import entry_for
from noticebar.core.access import admin_required
from noticebar.core.rendering import render_fragment
from noticebar.core.runtime import runtime
from noticebar.core.translation import _
from noticebar.core.web import pages_blueprint
from noticebar.notices.examples import example_of
from noticebar.notices.kinds import all_kinds
from noticebar.notices.used_kinds import offered_kinds
from noticebar.notices.wording import wording_of
from noticebar.outbox.preview import preview_response

bp = pages_blueprint("gallery")


@bp.get("/admin/kinds")
@admin_required
def index() -> str:
    with runtime().database.read() as connection:
        kinds = offered_kinds(connection)
    kinds.sort(key=lambda kind: (kind.name != "message", kind.name))
    examples = [(kind, example_of(kind, kind.example, number)) for number, kind in enumerate(kinds)]
    return render_template(
        "noticebar/digests/gallery.html",
        examples=[(kind, notice, wording_of(notice)) for kind, notice in examples],
        example_json=lambda data: json.dumps(data, indent=2, ensure_ascii=False),
    )


@bp.get("/admin/kinds/mail")
@admin_required
def in_mail() -> Response:
    kind = all_kinds().get(request.args.get("kind", "")) or abort(404, _("There is no such kind."))
    entry = entry_for(example_of(kind, kind.example))
    html = render_fragment("noticebar/digests/example.html", entry=entry)
    return preview_response(html, links=False)
