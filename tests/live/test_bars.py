"""Which tabs are due another bar."""

from noticebar import Recipient
from noticebar.broadcasts.dismissing import lineup_of
from noticebar.broadcasts.schedule import ScheduleCache
from noticebar.core.rendering import RenderContext
from noticebar.core.runtime import runtime
from noticebar.live.bars import Bars
from noticebar.live.tab import Tab
from tests.support.broadcasts import publish
from tests.support.databases import only_on

pytestmark = only_on("sqlite")


def join(bars, user_id):
    tab = Tab(None, Recipient(user_id), RenderContext("http://localhost/"), 0, float("inf"))
    bars.join(tab, lineup_of(tab.recipient))
    return tab


def due(bars):
    bars.plan(runtime().service(ScheduleCache).get(), bars.changes)
    groups = [[tab.recipient.id for tab in group.tabs] for group in bars.due]
    bars.due.clear()
    return groups


def test_a_tab_that_came_after_a_change_is_spared_it_and_gets_the_next(app):
    bars = Bars()
    join(bars, "ada")
    publish()
    join(bars, "grace")
    assert due(bars) == [["ada"]]

    publish()
    assert due(bars) == [["ada", "grace"]]


def test_a_tab_that_has_left_or_changed_its_tags_takes_no_others_with_it(app):
    bars = Bars()
    ada, grace, _alan = (join(bars, name) for name in ("ada", "grace", "alan"))
    publish(tags=["org:acme"])
    bars.leave(ada)
    bars.user_changed([grace])
    bars.take_tags({"grace": frozenset({"org:acme"})})
    assert due(bars) == [["grace"]]

    bars.leave(grace)
    publish()
    assert (due(bars), len(bars)) == ([["alan"]], 1)
