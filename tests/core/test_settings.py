import re

import pytest

from noticebar.core.settings import PREFIX, Settings, SetupError, load_settings
from tests.support.processes import ROOT


def test_settings_are_read_as_people_type_them(monkeypatch):
    monkeypatch.setenv("NOTICEBAR_ENABLED", " FALSE ")
    monkeypatch.setenv("NOTICEBAR_DEFAULT_EMAIL", "Weekly")
    monkeypatch.setenv("NOTICEBAR_PUBLIC_URL", " HTTPS://Example.org/Tools/ ")
    monkeypatch.setenv("NOTICEBAR_REQUIRED_CATEGORIES", "billing, security,")
    monkeypatch.setenv("NOTICEBAR_SMTP_URL", "")

    settings = load_settings({})

    assert (settings.enabled, settings.default_email, settings.smtp_url) == (False, "weekly", None)
    assert settings.public_url == "https://example.org/Tools"
    assert settings.required_categories == ("billing", "security")


def test_a_hosts_config_wins_over_the_environment(monkeypatch):
    monkeypatch.setenv("NOTICEBAR_RETENTION_DAYS", "5")

    assert load_settings({"NOTICEBAR_RETENTION_DAYS": 7}).retention_days == 7


@pytest.mark.parametrize(
    ("name", "value"),
    [("PUBLIC_URL", "example.org"), ("ENABLED", "maybe"), ("TEMPLATES_DIR", "/none"), ("SMPT", "")],
)
def test_a_wrong_setting_is_named(name, value):
    with pytest.raises(SetupError, match=PREFIX + name):
        load_settings({PREFIX + name: value})


def test_the_manual_lists_every_setting():
    documented = re.findall(r"^\| `([A-Z_]+)`", (ROOT / "docs/settings.md").read_text(), re.M)

    assert sorted(documented) == sorted(name.upper() for name in Settings.model_fields)


def test_an_international_address_becomes_a_valid_url():
    settings = load_settings({"NOTICEBAR_PUBLIC_URL": "https://Faß.example:8443/bücher/"})

    assert settings.public_url == "https://xn--fa-hia.example:8443/b%C3%BCcher"
