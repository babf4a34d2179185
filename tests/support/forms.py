"""A browser with no script: it reads a page's forms, and submits them as they were drawn."""

from werkzeug.datastructures import MultiDict

HTMX = {"HX-Request": "true"}
#: Settings with which the preferences page offers e-mail. Nothing is ever sent.
OFFERS_MAIL = {
    "smtp_url": "smtp://127.0.0.1:2525",
    "mail_from": "notices@example.org",
    "public_url": "https://example.org",
    "background_work": False,
}


def button_named(within, start):
    (button,) = [
        each
        for each in within.select("button")
        if each.get("aria-label", each.get_text(strip=True)).startswith(start)
    ]
    return button


def press(person, within, name, typed=None, **options):
    """Submit the form of the one button whose name starts with `name`, with `typed` filled in."""
    button = button_named(within, name)
    form, fields = button.find_parent("form"), MultiDict()
    for control in form.select("input[name]:not([disabled])"):
        if control["type"] == "hidden" or control.has_attr("checked"):
            fields.add(control["name"], control.get("value", "on"))
    for select in form.select("select"):
        option = select.select_one("[selected]") or select.option
        fields[select["name"]] = option.get("value", option.text)
    if button.has_attr("name"):
        fields[button["name"]] = button["value"]
    for field, value in (typed or {}).items():
        fields[field] = value
    return person.client.post(form["action"], data=fields, **options)


def titles(page):
    return [title.text for title in page.select(".nb-notice__title bdi")]
