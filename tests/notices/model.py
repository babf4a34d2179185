"""The rules of notices for one user, written plainly, with no database."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

WINDOW, RETENTION = timedelta(hours=24), timedelta(days=90)


@dataclass(eq=False)
class ModelNotice:
    kind: str
    payloads: list
    last_event: datetime
    key: str | None = None
    group: str | None = None
    expires_at: datetime | None = None
    id: str | None = None
    state: str = "unread"
    count: int = 1
    collects: bool = True
    snoozed_until: datetime | None = None
    settled_at: datetime | None = None


@dataclass
class ModelInbox:
    clock: object
    oldest_first: list = field(default_factory=list)
    events: dict = field(default_factory=dict)

    def present(self):
        now = self.clock.now
        return [each for each in self.oldest_first if not each.expires_at or each.expires_at > now]

    def listed(self):
        """Newest first. One that is back from a snooze counts as sent at that moment."""
        in_order = sorted(self.present(), key=lambda each: each.snoozed_until or each.last_event)
        return [
            each
            for each in reversed(in_order)
            if each.state != "dismissed"
            and (each.snoozed_until or self.clock.now) <= self.clock.now
        ]

    def holders(self, key):
        return [each for each in self.present() if each.key == key and each.state != "resolved"]

    def notify(self, kind, data, key=None, force=False, dedupe_key=None, group_key=None, **expiry):
        now, expires_at = self.clock.now, expiry["expires_at"]
        if dedupe_key:
            if dedupe_key in self.events and now - self.events[dedupe_key] < RETENTION:
                return "duplicate"
            self.events[dedupe_key] = now
        new = ModelNotice(kind, [data], now, key, group_key, expires_at)
        for old in self.holders(key) if key else []:
            if not force:
                return "duplicate"
            return self._supersede(old, new, "replaced")
        for old in self.present() if group_key else []:
            same_group = (old.kind, old.group) == (kind, group_key)
            if same_group and old.collects and now - old.last_event < WINDOW:
                new.count, new.payloads = old.count + 1, [data, *old.payloads][:5]
                new.expires_at = expires_at and old.expires_at and max(expires_at, old.expires_at)
                return self._supersede(old, new, "collapsed")
        self.oldest_first.append(new)
        return "created"

    def _supersede(self, old, new, status):
        new.id = old.id
        self.oldest_first.remove(old)
        self.oldest_first.append(new)
        return status

    def _settle(self, notice, state):
        notice.state, notice.settled_at = state, self.clock.now
        notice.collects, notice.snoozed_until = False, None

    def read(self, notices):
        unread = [each for each in notices if each.state == "unread"]
        for notice in unread:
            self._settle(notice, "read")
        return len(unread)

    def mark_unread(self, notice):
        if notice.state == "read":
            notice.state, notice.settled_at = "unread", None

    def dismiss(self, notice):
        if notice.state == "resolved":
            notice.key = None
        if notice.state != "dismissed":
            self._settle(notice, "dismissed")

    def snooze(self, notice, until):
        if notice.state == "unread":
            notice.collects, notice.snoozed_until = False, until

    def resolve(self, key):
        holders = self.holders(key)
        for notice in holders:
            if notice.state == "dismissed":
                notice.key, notice.settled_at = None, self.clock.now
            else:
                self._settle(notice, "resolved")
        return len(holders)

    def retract(self, key):
        unread = [each for each in self.holders(key) if each.state == "unread"]
        for notice in unread:
            self.oldest_first.remove(notice)
        return len(unread)

    def purge(self):
        for notice in self.present():
            if notice.settled_at and self.clock.now - notice.settled_at >= RETENTION:
                if notice.key and notice.state != "resolved":
                    notice.state, notice.settled_at = "dismissed", None
                else:
                    self.oldest_first.remove(notice)


@dataclass
class ModelMailbox:
    """What one user is mailed, in one category."""

    email: str = "daily"
    in_app: bool = True
    unsubscribed: bool = False
    waiting: list = field(default_factory=list)

    def wants_mail(self):
        return self.email != "off" and not self.unsubscribed

    def choose_mail(self, email):
        self.email, self.unsubscribed = email, False

    def notify(self, title):
        if self.wants_mail():
            self.waiting.append(title)
        return "created" if self.in_app or self.wants_mail() else "muted"

    def mails_after_a_week(self):
        due, self.waiting = set(self.waiting), []
        return [due] if due and self.wants_mail() else []
