import pytest

from noticebar import erase_user, notify, remove_devices
from noticebar.channels.push import devices
from noticebar.channels.push.models import DeviceRow
from noticebar.channels.push.subscription import is_allowed
from tests.support.api import Api, problem, wrong_fields
from tests.support.apps import HELLO, Person, rows
from tests.support.databases import only_on

ADAS = "/users/ada/push-subscriptions"
FIREFOX = "Mozilla/5.0 (Android 14; Mobile; rv:140.0) Gecko/140.0 Firefox/140.0"


def check(client, device, **fields):
    return client.post("/push/check", json={"endpoint": device.endpoint} | fields).json


@only_on("sqlite")
def test_only_a_vendors_service_or_a_listed_origin_is_allowed(app, push_service):
    # These are only compared as text. Nothing is sent to them.
    allowed = [
        "https://fcm.googleapis.com/fcm/send/a:b",
        "https://FCM.googleapis.com:443/wp/a",
        "https://jmt17.google.com/fcm/send/a",
        "https://updates.push.services.mozilla.com/wpush/v2/a",
        "https://web.push.apple.com/a",
        "https://wns2-par02p.notify.windows.com/w/?token=a%2b",
        f"{push_service.origin}/a",
    ]
    refused = [
        "http://fcm.googleapis.com/a",
        "https://fcm.googleapis.com:8443/a",
        "https://fcm.googleapis.com.example.org/a",
        "https://fcm.googleapis.com@example.org/a",
        "https://example.org\\@fcm.googleapis.com/a",
        "https://example.org/.push.apple.com",
        "https://example.org#.push.apple.com/",
        "https://notpush.apple.com/a",
        "https://fcm.googleapis.com/a\nb",
        "https://[:]/a",
        push_service.origin.replace("http", "https") + "/a",
        "",
    ]
    assert list(filter(is_allowed, allowed + refused)) == allowed


def test_a_user_adds_lists_and_removes_a_device(ada, grace, push_service):
    assert not ada.page("/notifications/preferences").select("[name^='channel:push']")
    subscription = push_service.subscription("phone")
    for _ in range(2):
        added = ada.client.post("/push/devices", json=subscription, headers={"User-Agent": FIREFOX})

    page = ada.page("/notifications/preferences")
    [row] = page.select("[data-nb-device]")
    assert row["data-nb-device"] == added.json["device"]
    assert "Firefox on Android" in row.text
    assert page.select("[name^='channel:push']")
    assert not grace.page("/notifications/preferences").select("[data-nb-device]")

    grace.client.post(row["action"])
    assert len(devices.of_user("ada")) == 1
    ada.client.post(row["action"])
    assert devices.of_user("ada") == []


def test_an_endpoint_elsewhere_is_refused(ada, api, push_service):
    elsewhere = push_service.subscription("a") | {"endpoint": "https://push.invalid/a"}

    refusal = ada.client.post("/push/devices", json=elsewhere)
    assert refusal.status_code == 400
    assert refusal.text == "This site cannot send to this browser’s push service."
    assert "NOTICEBAR_PUSH_ORIGINS" in problem(api.post(ADAS, elsewhere), 422)
    assert rows(DeviceRow.__table__) == []


@only_on("sqlite")
@pytest.mark.parametrize(
    ("name", "key"), [("auth", "short"), ("auth", "é"), ("auth", 7), ("p256dh", "B" + "A" * 86)]
)
def test_a_key_that_cannot_encrypt_is_named(api, push_service, name, key):
    subscription = push_service.subscription("a")
    subscription["keys"][name] = key

    assert wrong_fields(api.post(ADAS, subscription)) == [f"keys.{name}"]


def test_the_api_takes_a_browsers_subscription(api, push_service, wait):
    added, again = (api.post(ADAS, push_service.subscription("laptop")) for _ in range(2))
    assert (added.status_code, again.status_code) == (201, 200)
    assert api.get(ADAS).json == {"items": [added.json]}

    api.send()
    wait()
    assert [push.key for push in push_service.received] == [api.get("/push-key").json["key"]]

    problem(api.delete(f"/users/grace/push-subscriptions/{added.json['id']}"), 404)
    assert api.delete(f"{ADAS}/{added.json['id']}").status_code == 204
    assert api.get(ADAS).json == {"items": []}


def test_a_browser_belongs_to_its_latest_user(app, push_service):
    adas, graces = push_service.add_device("ada"), push_service.add_device("grace")

    assert (devices.of_user("ada"), devices.of_user("grace")) == ([], [graces])
    assert adas.id != graces.id


def test_one_device_too_many_replaces_the_least_used(app, clock, push_service):
    for number in range(devices.MAX_DEVICES + 1):
        push_service.add_device("ada", f"device-{number}")
        clock.advance(seconds=1)

    kept = [device.endpoint.rpartition("-")[2] for device in devices.of_user("ada")]
    assert kept == [str(number) for number in range(devices.MAX_DEVICES, 0, -1)]


def test_a_device_lapses_after_30_days_with_no_signed_in_page(ada, clock, push_service, wait):
    used, unused = (push_service.add_device("ada", name) for name in ("used", "unused"))
    wait(days=29)
    assert check(ada.client, used)["is_on"]
    clock.advance(days=1)

    assert [device.id for device in devices.of_user("ada")] == [used.id]
    notify("ada", "message", HELLO)
    wait()
    assert [push.device for push in push_service.requests] == ["used"]
    assert not check(ada.client, unused)["is_on"]
    assert len(rows(DeviceRow.__table__)) == 1


@pytest.mark.parametrize("user", [None, "grace"])
def test_a_page_that_finds_its_user_gone_removes_that_device(app, push_service, user):
    laptop, phone = push_service.add_device("ada"), push_service.add_device("ada", "phone")
    client = Person(app, user).client if user else app.test_client()

    assert check(client, laptop) == {"is_on": False}
    assert (devices.of_user("ada"), devices.of_user("grace")) == ([phone], [])


def test_a_page_that_finds_the_subscription_lost_removes_the_device(ada, push_service):
    assert check(ada.client, push_service.add_device("ada"), is_subscribed=False)["is_on"] is False
    assert devices.of_user("ada") == []


def test_a_page_learns_which_notifications_are_outdated(ada, push_service):
    laptop = push_service.add_device("ada")
    unread, read = (notify("ada", "message", HELLO).id for _ in range(2))
    ada.read(read)
    tags = [unread, read, "summary", "test"]

    assert check(ada.client, laptop, tags=tags)["outdated"] == [read]
    ada.dismiss(unread)
    assert set(check(ada.client, laptop, tags=tags)["outdated"]) == {unread, read, "summary"}


def test_removing_all_devices_follows_the_callers_transaction(app, push_service):
    for user, name in [("ada", "laptop"), ("ada", "phone"), ("grace", "tablet")]:
        push_service.add_device(user, name)

    for end, left in [(app.db.session.rollback, 2), (app.db.session.commit, 0)]:
        app.db.session.add(app.Record(text="a new password"))
        app.db.session.flush()
        remove_devices("ada")
        end()
        assert len(devices.of_user("ada")) == left
    assert len(devices.of_user("grace")) == 1


def test_the_api_removes_all_devices_even_while_switched_off(make_app, app, push_service):
    push_service.add_device("ada")

    assert Api(make_app(NOTICEBAR_ENABLED=False)).delete(ADAS).status_code == 204
    assert rows(DeviceRow.__table__) == []


def test_devices_are_exported_and_erased_with_their_user(api, push_service):
    laptop = push_service.add_device("ada")

    [exported] = api.get("/users/ada").json["records"]["push_devices"]
    assert exported["endpoint"] == laptop.endpoint
    erase_user("ada")
    assert rows(DeviceRow.__table__) == []
