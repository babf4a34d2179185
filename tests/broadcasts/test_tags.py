import pytest
from pydantic import ValidationError

from noticebar import Recipient, erase_user
from noticebar.broadcasts import bar, store, user_tags
from noticebar.core.runtime import runtime
from noticebar.live import state
from tests.support.apps import recorded_statements
from tests.support.broadcasts import dismiss_first, edit, publish, titles_in_bar
from tests.support.costs import work_of
from tests.support.databases import only_on


def with_own_tags(app, **tags_by_user):
    """Make the host say each user's tags on every request."""
    hooks = app.extensions["noticebar"].hooks
    plain = hooks.current_recipient

    def tagged():
        return (found := plain()) and Recipient(found.id, tags=tags_by_user.get(found.id))

    hooks.current_recipient = tagged


def test_it_reaches_those_of_its_audience_who_have_any_of_its_tags(app, ada, grace, admin):
    user_tags.save("ada", ["org:acme", "plan:free"])
    user_tags.save("admin", ["org:acme"])
    publish("Acme's admins", tags=["org:acme"], audience="admins")
    publish("Both tags", tags=["org:acme", "plan:free"], audience="everyone")
    publish("All")
    publish("Beta", tags=["org:beta"])

    assert titles_in_bar(ada.client) == ["All", "Both tags"]
    assert titles_in_bar(admin.client) == ["All", "Both tags", "Acme's admins"]
    assert titles_in_bar(grace.client) == ["All"]
    assert titles_in_bar(app.test_client()) == []


def test_a_recipients_tags_take_the_place_of_the_stored_ones(app, ada, grace):
    with_own_tags(app, ada=["org:beta"], grace=[])
    for user in ("ada", "grace"):
        user_tags.save(user, ["org:acme"])
    publish("Acme", tags=["org:acme"])
    publish("Beta", tags=["org:beta"])

    assert (titles_in_bar(ada.client), titles_in_bar(grace.client)) == (["Beta"], [])
    assert user_tags.of_user("ada") == {"org:acme"}


@pytest.mark.parametrize("field", ["tags", "paths"])
@pytest.mark.parametrize(
    "wrong", [[], set(), "/a", "", [""], [" "], [None], {"/a": 1}, [f"/{n}" for n in range(101)]]
)
def test_targeting_that_could_fail_open_is_refused(field, wrong):
    for model in (store.NewBroadcast, store.BroadcastPatch):
        with pytest.raises(ValidationError, match=field):
            model(title="Offer", **{field: wrong})


def test_only_null_clears_its_tags(ada):
    made = publish(tags=[" org:acme ", "org:acme"])

    assert edit(made, title="Reworded").tags == ["org:acme"]
    assert titles_in_bar(ada.client) == []
    edit(made, tags=None)
    assert titles_in_bar(ada.client) == ["Reworded"]


def test_stored_tags_are_replaced_checked_and_erased(app):
    user_tags.save("ada", ["a", "b"])
    user_tags.save("ada", ["b", " c"])
    for wrong in ("abc", [""], map(str, range(101))):
        with pytest.raises(ValueError, match="tags"):
            user_tags.save("ada", wrong)
    assert user_tags.of_user("ada") == {"b", "c"}

    erase_user("ada")

    assert user_tags.of_user("ada") == set()


def test_tags_survive_a_forms_field():
    tags = ["Acme, Inc.", 'a "b"', "org:acme"]

    assert user_tags.split(user_tags.joined(tags)) == tags
    assert user_tags.split(" a ,b,, \r\nc") == ["a", "b", "c"]


def test_a_change_of_stored_tags_reaches_open_tabs(live_site):
    publish("Acme", tags=["org:acme"])
    socket = live_site.socket("ada")
    assert socket.resync.broadcasts == []

    user_tags.save("ada", ["org:acme"])
    assert socket.until(lambda frame: "bar" in frame.regions)[-1].broadcasts == ["Acme"]
    user_tags.save("ada", None)
    publish("Later", tags=["org:acme"])
    assert socket.until(lambda frame: "bar" in frame.regions)[-1].broadcasts == []


@only_on("sqlite")
def test_a_poll_notices_a_change_of_either_kind_of_tags(app, ada):
    publish("Acme", tags=["org:acme"])
    publish("Beta", tags=["org:beta"])
    etag = ada.client.get("/live").headers["ETag"]

    user_tags.save("ada", ["org:acme"])
    stored = ada.client.get("/live", headers={"If-None-Match": etag})
    with_own_tags(app, ada=["org:beta"])
    own = ada.client.get("/live", headers={"If-None-Match": stored.headers["ETag"]})

    assert ("Acme" in stored.text, "Acme" in own.text, "Beta" in own.text) == (True, False, True)


def test_publishing_for_one_organisation_sends_the_others_no_frame(live_site):
    user_tags.save("ada", ["org:acme"])
    user_tags.save("grace", ["org:beta"])
    ada, grace, visitor = map(live_site.socket, ["ada", "grace", None])

    publish("Acme", tags=["org:acme"])
    assert ada.next().broadcasts == ["Acme"]
    publish("All", audience="everyone")

    assert grace.next().broadcasts == visitor.next().broadcasts == ["All"]


@only_on("sqlite")
def test_people_with_other_tags_and_the_same_broadcasts_share_a_frame(live_site, monkeypatch):
    users = ["ada", "grace", "admin"]
    for user in users:
        user_tags.save(user, [f"user:{user}", "org:acme"])
    sockets = [live_site.socket(user) for user in users]
    rendered, render = [], state.bar_regions
    monkeypatch.setattr(state, "bar_regions", lambda it: rendered.append(it) or render(it))

    publish("Acme", tags=["org:acme"])

    assert [socket.next().broadcasts for socket in sockets] == [["Acme"]] * 3
    assert len(rendered) == 1


def test_other_organisations_broadcasts_cost_a_page_no_query_and_no_row(app, ada):
    def cost():
        with app.test_request_context():
            bar.bar_in_page(Recipient("ada"))
            with recorded_statements() as statements:
                assert bar.bar_in_page(Recipient("ada")).count("data-broadcast") == 1
        with runtime().database.write() as connection:
            connection.exec_driver_sql("ANALYZE")
            ((statement, parameters),) = statements
            return work_of(connection, statement, parameters)

    def publish_for(numbers):
        with runtime().database.write() as connection:
            for number in numbers:
                store.put(connection, store.NewBroadcast(title="Work", tags=[f"org:{number}"]))

    user_tags.save("ada", ["org:0"])
    publish_for([0])
    dismiss_first(ada.client)
    publish_for([0])
    with_one = cost()
    publish_for(range(1, 500))

    assert cost() <= 1.3 * with_one
