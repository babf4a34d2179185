"""The standalone app's main paths, in both browsers, with 200 ms of latency and double clicks."""

from noticebar import notify
from tests.support.site import PASSWORD

SUBMIT = "main .nb-button--primary[type=submit]"


def test_an_admin_signs_in_makes_a_project_publishes_and_signs_out(site, with_latency, user):
    url = with_latency(site.url)
    user.opens(f"{url}/login")
    user.fills("email", "admin@example.org")
    user.fills("password", "not the password")
    user.clicks(SUBMIT)
    user.waits_for("main :is([role=alert], .nb-error)")
    user.fills("password", PASSWORD)
    user.clicks(SUBMIT, times=2)
    user.sees("h1", "Projects")

    user.opens(f"{url}/projects/new")
    user.fills("name", "Thesis")
    user.clicks(SUBMIT, times=2)
    user.sees("h1", "Thesis")

    user.opens(f"{url}/admin/broadcasts")
    user.fills("title", "Upgrade")
    user.sees("#nb-preview .nb-broadcast__title", "Upgrade")
    user.clicks(SUBMIT, times=2)
    user.waits_for(".nb-page > [role=status]")

    user.opens(url)
    user.sees("#project-list tbody th", "Thesis")
    user.sees("[data-broadcast] .nb-broadcast__title", "Upgrade")
    with site.app():
        notify("admin", "message", {"title": "Export"})
    user.presses("Dismiss: Export")
    user.sees("title", "Projects · Noticebar")
    user.presses("Account")
    user.clicks("#account-menu button")
    user.sees("h1", "Sign in")
