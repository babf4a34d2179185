"""Publishing broadcasts, and using the bar and the composer as a browser with no script does."""

from noticebar.broadcasts import store
from tests.support.apps import html


def publish(title="Upgrade", **fields):
    return store.create(store.NewBroadcast(title=title, **fields))


def announce_work(clock, **fields):
    """Work that starts in three hours and takes one."""
    window = {"work_starts_at": clock.after(hours=3), "work_ends_at": clock.after(hours=4)}
    return publish(**window | fields)


def edit(broadcast, **fields):
    return store.update(broadcast.id, store.BroadcastPatch(**fields))


def bar_of(client):
    return html(client.get("/")).select("[data-broadcast]")


def titles_in_bar(client):
    return [each.select_one(".nb-broadcast__title").text for each in bar_of(client)]


def fields_of(form):
    for each in form.select("template"):
        each.decompose()
    fields = {}
    for each in form.select("input[name]"):
        if each.get("type") not in ("radio", "checkbox") or each.has_attr("checked"):
            fields[each["name"]] = each.get("value", "")
    for each in form.select("textarea"):
        fields[each["name"]] = each.text.removeprefix("\r\n")
    for each in form.select("select"):
        fields[each["name"]] = each.select_one("[selected]")["value"]
    return fields


def submit(client, form, headers=None, **typed):
    """Send a parsed form by its main button. A value of None unticks a box."""
    if button := form.select_one(".nb-button--primary[name]"):
        typed.setdefault(button["name"], button["value"])
    fields = {name: value for name, value in (fields_of(form) | typed).items() if value is not None}
    return client.post(form["action"], data=fields, headers=headers)


def dismiss_first(client, headers=None):
    return submit(client, bar_of(client)[0].form, headers)
