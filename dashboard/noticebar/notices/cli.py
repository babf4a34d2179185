"""The `notify` and `queue` commands."""

import json
from contextlib import suppress
from datetime import datetime
from typing import Any

import click
from flask.cli import with_appcontext

from noticebar.core.links import allowed_schemes, safe_link
from noticebar.core.runtime import runtime
from noticebar.notices import pending, pending_work
from noticebar.notices.actor import Actor
from noticebar.notices.kinds import LEVELS
from noticebar.notices.outcomes import Outcome, Status, Tally
from noticebar.notices.send import notify, update


def _json_object(_context: object, _option: object, text: str) -> dict[str, Any]:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise click.BadParameter(f"it is not JSON: {error}") from None
    if not isinstance(data, dict):
        raise click.BadParameter('it must be a JSON object, such as {"projectName": "Thesis"}')
    return data


def _link(_context: object, _option: object, url: str | None) -> str | None:
    if url and not safe_link(url):
        schemes = ", ".join(sorted(allowed_schemes()))
        raise click.BadParameter(
            f"a link starts with a single /, or has one of the schemes {schemes}"
        )
    return url


def _time(_context: object, _option: object, text: str | None) -> datetime | None:
    if text is None:
        return None
    with suppress(ValueError):
        if (time := datetime.fromisoformat(text.strip().upper())).tzinfo:
            return time
    raise click.BadParameter("it must be a time with its offset, such as 2031-03-04T09:00+01:00")


def _user_id(typed: str, hint: str) -> str:
    try:
        return runtime().hooks.user_id_for(typed.strip())
    except LookupError as error:
        raise click.BadParameter(str(error), param_hint=hint) from None


@click.command("notify")
@click.argument("user")
@click.argument("title", required=False)
@click.option("--body", help="Plain text under the title.")
@click.option("--url", callback=_link, help="Where the notice leads.")
@click.option("--level", type=click.Choice(LEVELS, case_sensitive=False))
@click.option("--key", help="Names a condition, of which the user is told once.")
@click.option("--force", is_flag=True, help="Rewrite the notice that holds --key.")
@click.option("--group-key", help="Names a burst, which collapses into one notice.")
@click.option("--dedupe-key", help="Names one event, which counts once.")
@click.option("--send-at", callback=_time, metavar="TIME", help="Send it then: 2031-03-04T09:00Z.")
@click.option("--expires-at", callback=_time, metavar="TIME", help="When it goes by itself.")
@click.option("--actor", nargs=2, metavar="USER NAME", help="Who did it.")
@click.option("--quiet", is_flag=True, help="Only replace the payload of the notice with --key.")
@click.option("--kind", default="message", show_default=True)
@click.option("--data", default="{}", callback=_json_object, help="The payload, as JSON.")
@with_appcontext
def notify_command(user: str, kind: str, data: dict[str, Any], **options: Any) -> None:
    """Send USER, an id or an account's e-mail address, a notice."""
    given = {name: options.pop(name) for name in ("title", "body", "url", "level")}
    data |= {name: value for name, value in given.items() if value}
    if kind == "message" and not str(data.get("title", "")).strip():
        raise click.UsageError("A message needs a TITLE.")
    user_id = _user_id(user, "USER")
    if options.pop("quiet"):
        if not (key := options.pop("key")) or any(options.values()):
            raise click.UsageError("--quiet needs --key, and takes only a payload besides.")
        changed = update(key, data, user_id=user_id)
        _report(changed, str(changed.count))
        return
    if actor := options.pop("actor"):
        options["actor"] = Actor(_user_id(actor[0], "--actor"), actor[1])
    outcome = notify(user_id, kind, data, **options)
    _report(outcome, outcome.id or "")


def _report(answer: Outcome | Tally, detail: str) -> None:
    if answer.status in (Status.INVALID, Status.FAILED):
        raise click.ClickException(f"{answer.status}: {answer.reason}")
    click.echo(f"{answer.status} {detail}".strip())


@click.command("queue")
@click.option("--retry", is_flag=True, help="Apply the calls that were set aside.")
@click.option("--discard", is_flag=True, help="Delete the calls that were set aside.")
@with_appcontext
def queue_command(retry: bool, discard: bool) -> None:
    """Count the calls that are committed but not yet applied."""
    if retry and discard:
        raise click.UsageError("Give either --retry or --discard.")
    if discard:
        click.echo(f"Discarded: {pending_work.discard()}")
    if retry:
        click.echo(f"Retried: {pending_work.retry_set_aside()}")
        pending_work.apply_leftovers()
    with runtime().database.read() as connection:
        status = pending.status(connection)
    click.echo(f"Waiting: {status.waiting}, of which failing: {status.failing}")
    click.echo(f"Set aside: {status.set_aside}")
    if status.last_error:
        click.echo(f"Last error: {status.last_error}")
