import pytest
from bs4 import BeautifulSoup

from noticebar import Recipient
from noticebar.broadcasts import bar, store
from noticebar.broadcasts.dismissing import lineup_of
from noticebar.broadcasts.markdown import message_html
from tests.support.apps import Person, html, recorded_statements
from tests.support.broadcasts import (
    announce_work,
    bar_of,
    dismiss_first,
    edit,
    publish,
    titles_in_bar,
)
from tests.support.databases import only_on
from tests.support.host import close_host, create_host

HOSTILE = "<img src=x onerror=alert(1)>{{7*7}}<!--csrf-->"


def words(element):
    return " ".join(element.text.split())


def shared_bar():
    return bar.shared_bar(lineup_of(Recipient("ada")))


def stamp_of(rendered):
    stamp = BeautifulSoup(rendered, "html.parser").section["data-nb-stamp"]
    return tuple(map(int, stamp.split("-")))


def test_each_recipient_gets_their_audiences_and_no_draft(app, ada, admin):
    for audience in ("admins", "users", "everyone"):
        publish(audience, audience=audience)
    publish("draft", audience="everyone", draft=True)

    assert titles_in_bar(admin.client) == ["everyone", "users", "admins"]
    assert titles_in_bar(ada.client) == ["everyone", "users"]
    assert titles_in_bar(app.test_client()) == ["everyone"]


def test_maintenance_comes_before_warning_before_info(ada):
    for level in ("warning", "maintenance", "info"):
        publish(level, level=level)

    assert titles_in_bar(ada.client) == ["maintenance", "warning", "info"]


def test_it_is_in_the_bar_from_its_first_instant_until_before_its_last(ada, clock):
    publish(starts_at=clock.after(hours=1), ends_at=clock.after(hours=2))
    seen = []
    for step in [{"minutes": 60, "microseconds": -1}, {"microseconds": 1}] * 2:
        clock.advance(**step)
        seen.append(bool(bar_of(ada.client)))

    assert seen == [False, True, True, False]


def test_work_counts_down_then_is_in_progress_then_goes(ada, clock):
    announce_work(clock, ends_at=clock.after(days=1))

    assert "Starts in 3 hours" in words(bar_of(ada.client)[0])
    assert "15:00 UTC to 4 Mar 2031, 16:00 UTC" in words(bar_of(ada.client)[0])
    clock.advance(hours=2)
    assert "Starts in 1 hour" in words(bar_of(ada.client)[0])
    clock.advance(hours=1)
    assert "In progress until 4 Mar 2031, 16:00 UTC" in words(bar_of(ada.client)[0])
    clock.advance(hours=1)
    assert bar_of(ada.client) == []


def test_the_bar_says_when_it_next_changes_for_its_audience(app, clock):
    work = announce_work(clock, starts_at=clock.after(hours=1))
    publish(audience="admins", starts_at=clock.after(minutes=1))
    changes, stamps = [], []
    with app.test_request_context():
        while (current := lineup_of(Recipient("ada"))).changes_at:
            stamps.append(stamp_of(bar.shared_bar(current)))
            clock.now = current.changes_at
            changes.append(clock.now)
        stamps.append(stamp_of(bar.shared_bar(current)))

    assert changes == [work.starts_at, work.work_starts_at, work.work_ends_at]
    assert stamps[0] < stamps[1] < stamps[2] < stamps[3]


def test_a_cached_lineup_is_never_stale_after_another_apps_write(ada, database_url):
    made = publish()
    assert titles_in_bar(ada.client) == ["Upgrade"]

    other = create_host(database_url)
    with other.app_context():
        edit(made, title="Reworded")
    close_host(other)

    assert titles_in_bar(ada.client) == ["Reworded"]


@pytest.mark.parametrize("count", [1, 12])
def test_a_pages_bar_costs_one_query(app, ada, count):
    for _ in range(count):
        publish()
        dismiss_first(ada.client)
        publish()
    bar_of(ada.client)

    with app.test_request_context(), recorded_statements() as statements:
        rendered = bar.bar_in_page(Recipient(ada.id))

    assert rendered.count("data-broadcast") == count
    assert len(statements) == 1


@only_on("sqlite")
def test_the_bar_has_each_requests_prefix_and_token(app, ada, grace):
    publish()
    forms = []
    for person, prefix in [(ada, ""), (grace, ""), (ada, "/tools")]:
        with app.app_context():
            page = html(person.client.get("/", base_url=f"http://localhost{prefix}"))
        forms.append(page.select_one("[data-broadcast] form"))

    assert [form["action"].split("/")[1] for form in forms] == ["broadcasts", "broadcasts", "tools"]
    assert forms[0].input["value"] != forms[1].input["value"]
    with app.test_request_context():
        assert "csrf" not in shared_bar()


@only_on("sqlite")
def test_an_admins_text_stays_text(ada):
    publish(HOSTILE, message=HOSTILE)

    (shown,) = bar_of(ada.client)
    assert words(shown) == f"{HOSTILE} {HOSTILE}"
    assert shown.button["aria-label"] == f"Dismiss: {HOSTILE}"
    assert shown.img is None


@only_on("sqlite")
def test_a_message_has_emphasis_code_links_and_line_breaks(app):
    assert message_html("*a* **b** `<c>`\n[d](/e) <https://f.example>") == (
        "<em>a</em> <strong>b</strong> <code>&lt;c&gt;</code><br>\n"
        '<a href="/e">d</a> <a href="https://f.example">https://f.example</a>'
    )


@only_on("sqlite")
@pytest.mark.parametrize(
    "message",
    [
        "[a](javascript:alert(1))",
        "[a](JaVa&#x73;cript:alert(1))",
        "[a](data:text/html,b)",
        "[a](//elsewhere.example)",
        "<javascript:alert(1)>",
        "<script>a</script>",
        "# a",
    ],
)
def test_other_markup_and_other_links_stay_text(app, message):
    rendered = BeautifulSoup(message_html(message), "html.parser")

    assert (rendered.find(), rendered.text) == (None, message)


@only_on("sqlite")
def test_a_message_links_to_phones_and_to_the_schemes_that_the_operator_allows(make_app):
    make_app(NOTICEBAR_LINK_SCHEMES=["slack"])
    message = "[a](tel:+15555550100) <sms:+15555550100> [b](slack://channel?id=C1) [c](zoom://a)"

    links = BeautifulSoup(message_html(message), "html.parser").select("a")

    assert [link["href"].partition(":")[0] for link in links] == ["tel", "sms", "slack"]


@only_on("sqlite")
def test_an_image_is_never_loaded(app):
    assert "<img" not in message_html("![a](https://example.org/a.png)")


def test_a_dismissed_one_can_be_read_again_while_it_is_live(app):
    made = publish()
    dismiss_first(Person(app, "ada").client)

    with app.test_request_context():
        reading = bar.live_for_reading(Recipient("ada"))
        store.end(made.id)
        assert bar.live_for_reading(Recipient("ada")) == ""
    assert "Upgrade" in reading
    assert "data-broadcast" not in reading
    assert "<button" not in reading


@only_on("sqlite")
def test_300_live_broadcasts_leave_pages_and_pushes_small_and_can_all_be_read(app):
    for number in range(300):
        publish(str(number), message="x" * 2000, audience="everyone")
    visitor = app.test_client()

    page = visitor.get("/")
    with app.test_request_context():
        sizes = [len(page.data), len(shared_bar()), len(bar.live_for_reading(None))]
    everything = html(visitor.get(html(page).select_one(".nb-bar__more a")["href"]))

    assert max(sizes) < 50_000
    assert len(everything.select(".nb-broadcasts .nb-broadcast")) == 300


def test_the_bar_recovers_from_a_clock_that_was_a_year_ahead(ada, clock):
    publish(ends_at=clock.after(days=1))
    right = clock.now
    clock.advance(days=365)
    assert bar_of(ada.client) == []

    clock.now = right

    assert titles_in_bar(ada.client) == ["Upgrade"]
