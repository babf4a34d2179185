"""Effective preferences: a user's choices for a category, with the defaults filled in."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from noticebar.core.reasons import Cause
from noticebar.core.runtime import runtime
from noticebar.core.translation import N_
from noticebar.db.dialects import Dialect
from noticebar.db.prepared import Prepared, among_users, as_users, param
from noticebar.preferences.models import EMAIL, EVERY_CATEGORY, IN_APP, ChoiceRow, MutedGroupRow

EMAIL_LABEL = N_("e-mail")
GROUP_MUTED = Cause("group_muted", N_("the user muted its group"))
# Translators: label is a channel's name, such as e-mail or Slack.
CHANNEL_OFF = Cause("category_off", N_("%(label)s is off for the category %(category)s"))
_NOT_SHOWN = Cause(
    "in_app_off", N_("in-app is off for the category %(category)s, so it is not shown")
)
_NO_MAIL = Cause(
    "in_app_off_no_mail", N_("in-app is off for the category %(category)s, and no e-mail is sent")
)
_BOTH_OFF = Cause("all_off", N_("in-app and e-mail are off for the category %(category)s"))


class Choice(NamedTuple):
    enabled: bool
    cadence: str = "immediate"
    #: The user's feed version when they last changed it.
    version: int = 0


@dataclass(frozen=True, slots=True)
class EffectivePreferences:
    choices: Mapping[str, Choice]
    group_muted: bool = False

    @property
    def in_app(self) -> bool:
        return self.wants(IN_APP)

    def choice(self, channel: str) -> Choice:
        """A channel with no choice or default of its own follows the app."""
        return self.choices.get(channel, self.choices[IN_APP])

    def wants(self, channel: str) -> bool:
        return self.choice(channel).enabled and not self.group_muted

    def needs_a_channel(self, available: Callable[[], Collection[str]]) -> bool:
        """Whether a new notice is offered to the channels."""
        # What the app shows is stored anyway, and a process with mail settings may be starting.
        return (self.in_app and self.wants(EMAIL)) or any(map(self.wants, available()))

    def explain(self, category: str, needs_a_channel: bool) -> str | None:
        """For the delivery log: what these preferences keep a new notice from."""
        if self.group_muted:
            return GROUP_MUTED()
        if self.in_app:
            return None if self.wants(EMAIL) else CHANNEL_OFF(label=EMAIL_LABEL, category=category)
        if needs_a_channel:
            return _NOT_SHOWN(category=category)
        return (_NO_MAIL if self.wants(EMAIL) else _BOTH_OFF)(category=category)


def is_required(category: str) -> bool:
    """A required category always shows in the app, and its groups cannot be muted."""
    return category in runtime().settings.required_categories


def effective_preferences(
    connection: Connection, user_ids: Collection[str], category: str, group_key: str | None = None
) -> dict[str, EffectivePreferences]:
    may_be_muted = group_key is not None and not is_required(category)
    query = _choices_and_mutes if may_be_muted else _choices
    chosen, muting = defaultdict(list), []
    for row in query(connection, users=as_users(user_ids), category=category, group_key=group_key):
        if row.channel is None:
            muting.append(row.user_id)
        else:
            chosen[row.user_id].append(row)
    found = dict.fromkeys(user_ids, _with_defaults(category, []))
    found |= {user_id: _with_defaults(category, rows) for user_id, rows in chosen.items()}
    return found | {user_id: replace(found[user_id], group_muted=True) for user_id in muting}


def _with_defaults(category: str, rows: list[Any]) -> EffectivePreferences:
    settings = runtime().settings
    mail = settings.default_email
    choices = {
        IN_APP: Choice(settings.default_in_app or is_required(category)),
        EMAIL: Choice(False, "daily") if mail == "off" else Choice(True, mail),
    }
    # The app's choice first, since other channels start from it.
    for row in sorted(rows, key=lambda row: (row.channel != IN_APP, row.version)):
        before = choices.get(row.channel, choices[IN_APP])
        has_no_say = row.enabled is None or (row.channel == IN_APP and is_required(category))
        enabled = before.enabled if has_no_say else row.enabled
        choices[row.channel] = Choice(enabled, row.cadence or before.cadence, row.version)
    return EffectivePreferences(choices)


def _select_choices(sql: Dialect) -> Any:
    return sa.select(ChoiceRow.__table__).where(
        among_users(sql, ChoiceRow.user_id),
        (ChoiceRow.category == param("category")) | (ChoiceRow.category == EVERY_CATEGORY),
    )


_choices = Prepared(_select_choices)


@Prepared
def _choices_and_mutes(sql: Dialect) -> sa.Executable:
    """A mute is a row with only its user."""
    choices = _select_choices(sql)
    blanks = [sa.null().label(column.name) for column in choices.selected_columns[1:]]
    mutes = sa.select(MutedGroupRow.user_id, *blanks).where(
        among_users(sql, MutedGroupRow.user_id), MutedGroupRow.group_key == param("group_key")
    )
    return sa.union_all(choices, mutes)
