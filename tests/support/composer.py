"""The composer's pages, read and submitted through a test client."""

from noticebar.broadcasts import store
from tests.support.broadcasts import (
    submit,
)

COMPOSER = "/admin/broadcasts"
TODAY = "2031-03-04T"
WORK = {"level": "maintenance", "work_starts_at": f"{TODAY}16:00", "work_ends_at": f"{TODAY}16:30"}


def form_in(page):
    return page.select_one("#nb-composer")


def form_for(admin, broadcast=None):
    return form_in(admin.page(f"{COMPOSER}/{broadcast.id}" if broadcast else COMPOSER))


def compose(admin, **typed):
    return submit(admin.client, form_for(admin), **{"title": "Upgrade"} | typed)


def saved():
    (broadcast,) = store.page().broadcasts
    return broadcast


def words(element):
    return " ".join(element.text.split())


def listed(page):
    return {
        section.h2.text: [title.text for title in section.select("h3")]
        for section in page.select(".nb-listed")
    }
