"""The NOTICEBAR_… settings, from the environment or a host's Flask config."""

import json
import re
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import idna
from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BeforeValidator,
    DirectoryPath,
    Field,
    SecretStr,
    ValidationError,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict
from werkzeug.urls import iri_to_uri

from noticebar.core.fields import folded
from noticebar.core.locales import ENGLISH, locale_named

PREFIX = "NOTICEBAR_"


class SetupError(Exception):
    """Noticebar cannot start as it is set up. The message says what to change."""


def _split(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _from_json(value: object) -> object:
    return json.loads(value) if isinstance(value, str) else value


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.fragment:
        raise ValueError(
            "must be an address such as https://example.org or https://example.org/path"
        )
    address = parts.netloc.lower()
    if not address.isascii():
        # As browsers do it. Werkzeug's older rules would turn faß.de into another domain.
        address = address.replace(parts.hostname, idna.encode(parts.hostname, uts46=True).decode())
    return iri_to_uri(parts._replace(netloc=address).geturl()).rstrip("/")


def _link_scheme(typed: str) -> str:
    scheme = typed.lower().removesuffix("//").removesuffix(":")
    if not re.fullmatch(r"[a-z][a-z0-9+.-]*", scheme):
        raise ValueError(f"{typed!r} is not a scheme, such as slack or zoommtg")
    if scheme.endswith("script") or scheme in ("data", "blob", "filesystem", "view-source"):
        raise ValueError(f"{scheme} links can run a script, so they cannot be allowed")
    return scheme


def _locale(typed: str) -> str:
    if locale := locale_named(typed):
        return locale
    raise ValueError(f"{typed!r} is not a language, such as de or pt-BR")


LinkScheme = Annotated[str, AfterValidator(_link_scheme)]
WebAddress = Annotated[str, AfterValidator(_web_address)]
Words = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split)]
Switch = Annotated[bool, BeforeValidator(folded)]
MailChoice = Literal["off", "immediate", "daily", "weekly"]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_ignore_empty=True, str_strip_whitespace=True, frozen=True
    )

    enabled: Switch = True
    public_url: WebAddress | None = None
    templates_dir: DirectoryPath | None = None
    default_locale: Annotated[str, AfterValidator(_locale)] = ENGLISH
    translations_dir: DirectoryPath | None = None
    base_template: str = "noticebar/base.html"
    retention_days: int = Field(default=90, ge=1, le=36_500)
    database_wait_seconds: float = Field(default=3, gt=0, le=600)
    background_work: Switch = True
    link_schemes: Annotated[tuple[LinkScheme, ...], NoDecode, BeforeValidator(_split)] = ()

    # The standalone app
    data_dir: Path = Field(default_factory=lambda: user_data_path("noticebar"))
    database_url: SecretStr | None = None
    secret_key: SecretStr | None = None
    trusted_proxies: Words = ()
    log_format: Annotated[Literal["text", "json"], BeforeValidator(folded)] = "text"

    # Preferences and mail
    default_in_app: Switch = True
    default_email: Annotated[MailChoice, BeforeValidator(folded)] = "daily"
    required_categories: Words = ()
    smtp_url: SecretStr | None = None
    mail_from: str | None = None
    mails_per_minute: int = Field(default=600, ge=1)

    # Other channels
    channel_delay_seconds: float = Field(default=20, ge=0, le=86_400)
    channels: Annotated[dict[str, SecretStr], NoDecode, BeforeValidator(_from_json)] = Field({})
    push_origins: Annotated[tuple[WebAddress, ...], NoDecode, BeforeValidator(_split)] = ()
    webhook_url: SecretStr | None = None
    webhook_secret: SecretStr | None = None

    # Live updates and the embed
    app_url: WebAddress | None = None
    sockets_per_user: int = Field(default=20, ge=0)
    sockets_per_worker: int = Field(default=10_000, ge=0)
    token_secret: SecretStr | None = None
    embed_origins: Annotated[tuple[WebAddress, ...], NoDecode, BeforeValidator(_split)] = ()

    # Producers
    api_requests_per_second: int = Field(default=5_000, ge=1)
    overleaf_url: WebAddress | None = None
    overleaf_hosts: Words = ()

    @property
    def retention(self) -> timedelta:
        return timedelta(days=self.retention_days)

    @property
    def lacks_public_url(self) -> bool:
        """A message's links would lead nowhere. A Noticebar that is switched off sends none."""
        return self.enabled and not self.public_url


def load_settings(config: Mapping[str, Any]) -> Settings:
    """Read the settings. A name in `config` wins over the environment."""
    given = {
        name.removeprefix(PREFIX).lower(): value
        for name, value in config.items()
        if name.startswith(PREFIX)
    }
    try:
        return Settings(**given)
    except ValidationError as error:
        problems = [
            f"{PREFIX}{str(problem['loc'][0]).upper()}: "
            + (
                "there is no such setting"
                if problem["type"] == "extra_forbidden"
                else problem["msg"].removeprefix("Value error, ")
            )
            for problem in error.errors()
        ]
        raise SetupError("; ".join(problems)) from None
