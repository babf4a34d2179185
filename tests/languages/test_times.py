from datetime import date
from zoneinfo import ZoneInfo

import pytest

from noticebar.core import times
from noticebar.core.rendering import RenderContext, rendering
from noticebar.core.runtime import runtime
from tests.support.databases import only_on

pytestmark = only_on("sqlite")


@pytest.mark.parametrize(
    ("locale", "moment", "ago", "day"),
    [
        ("en", "4 Mar 2031, 13:00 CET", "2 hours ago", "4 Mar"),
        ("en_US", "Mar 4, 2031, 1:00\u202fPM CET", "2 hours ago", "Mar 4"),
        ("de", "4. März 2031, 13:00 MEZ", "vor 2 Stunden", "4. März"),
        ("ja", "2031年3月4日 13:00 CET", "2 時間前", "3月4日"),
    ],
)
def test_times_are_written_as_the_reader_writes_them(app, clock, locale, moment, ago, day):
    context = RenderContext("http://localhost/", ZoneInfo("Europe/Berlin"), locale)
    with rendering(runtime(), context):
        assert times.moment_words(clock.now) == moment
        assert times.relative_words(clock.after(minutes=-100)) == ago
        assert times.date_words(date(2031, 3, 4), "MMMd") == day
