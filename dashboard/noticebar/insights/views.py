"""The admins' page of insights."""

from flask import render_template, request

from noticebar.core.access import admin_required
from noticebar.core.runtime import runtime
from noticebar.core.web import pages_blueprint
from noticebar.deliveries.log.channels import label_of
from noticebar.insights import figures
from noticebar.insights.chart import chart_of

bp = pages_blueprint("insights")
_SPANS = (7, figures.DEFAULT_DAYS, 90)


@bp.get("/admin/insights")
@admin_required
def index() -> str:
    asked, kind = request.args.get("days", 0, type=int), request.args.get("kind") or None
    span = asked if asked in _SPANS else figures.DEFAULT_DAYS
    days = figures.last_days(span)
    with runtime().database.read() as connection:
        found = [each for each in figures.totals_since(connection, days[0]) if each.day <= days[-1]]
    chosen = [each for each in found if kind in (None, each.kind)]
    of_day = figures.by_day(chosen)
    daily = {day: figures.summed(of_day.get(day, [])) for day in days}
    return render_template(
        "noticebar/insights/index.html",
        spans=_SPANS,
        span=span,
        kind=kind,
        days=days,
        daily=daily,
        total=figures.summed(chosen),
        chart=chart_of(list(daily.values())),
        ranking=sorted(figures.by_kind(found).items(), key=_noisiest_first),
        label_of=label_of,
    )


def _noisiest_first(entry: tuple[str, figures.Figures]) -> tuple[float, int, str]:
    kind, theirs = entry
    return -theirs.unwanted_share, -theirs.sent - theirs.muted, kind
