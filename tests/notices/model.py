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
    #: Each event's actor or None, latest first. `payloads` are those of the first few.
    doers: list = field(default_factory=list)
    sticky: bool = False

    def actors(self):
        return list(dict.fromkeys(filter(None, self.doers)))

    def must_be_answered(self):
        return self.sticky and self.state == "unread"


@dataclass
class ModelInbox:
    clock: object
    user: str
    oldest_first: list = field(default_factory=list)
    events: dict = field(default_factory=dict)
    #: The arguments of the calls that wait for their time.
    scheduled: list = field(default_factory=list)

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

    def notify(self, **call):
        now, send_at = self.clock.now, call["send_at"]
        key, dedupe_key = call.get("key"), call["dedupe_key"]
        moves = call.get("force") and send_at
        if dedupe_key:
            same_event = [each for each in self.scheduled if each["dedupe_key"] == dedupe_key]
            if moves and same_event and same_event[0]["send_at"] != send_at:
                self._cancel(dedupe_key=dedupe_key)
            elif dedupe_key in self.events and now - self.events[dedupe_key] < RETENTION:
                return "duplicate"
            self.events[dedupe_key] = max(now, send_at or now)
        if moves:
            self._cancel(key=key)
        if not send_at or send_at <= now:
            return self._send(**call)
        if key and any(each.get("key") == key for each in self.scheduled):
            return "duplicate"
        self.scheduled.append(call)
        return "scheduled"

    def send_due(self):
        now = self.clock.now
        due = [each for each in self.scheduled if each["send_at"] <= now]
        self.scheduled = [each for each in self.scheduled if each["send_at"] > now]
        for call in sorted(due, key=lambda each: each["send_at"]):
            if not call["expires_at"] or call["expires_at"] > now:
                if call["dedupe_key"]:
                    self.events[call["dedupe_key"]] = now
                self._send(**call)

    def _cancel(self, **named):
        before = len(self.scheduled)
        self.scheduled = [each for each in self.scheduled if not named.items() <= each.items()]
        return before - len(self.scheduled)

    def _send(self, kind, data, actor, expires_at, key=None, force=False, group_key=None, **_):
        now = self.clock.now
        if actor == self.user:
            return "muted"
        new = ModelNotice(kind, [data], now, key, group_key, expires_at)
        new.doers, new.sticky = [actor], kind == "terms"
        for old in self.holders(key) if key else []:
            if not force:
                return "duplicate"
            return self._supersede(old, new, "replaced")
        for old in self.present() if group_key else []:
            same_group = (old.kind, old.group) == (kind, group_key)
            if same_group and old.collects and now - old.last_event < WINDOW:
                new.count, new.payloads = old.count + 1, [data, *old.payloads][:5]
                new.doers += old.doers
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
            notice.state, notice.settled_at, notice.sticky = "unread", None, False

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
        return len(holders) + self._cancel(key=key)

    def retract(self, key):
        unread = [each for each in self.holders(key) if each.state == "unread"]
        for notice in unread:
            self.oldest_first.remove(notice)
        return len(unread) + self._cancel(key=key)

    def retract_actor(self, group, actor):
        unread = [each for each in self.present() if (each.group, each.state) == (group, "unread")]
        theirs = [each for each in unread if actor in each.doers]
        for notice in theirs:
            kept = zip(notice.payloads, notice.doers, strict=False)
            notice.payloads = [payload for payload, doer in kept if doer != actor]
            notice.doers = [doer for doer in notice.doers if doer != actor]
            notice.count = len(notice.doers)
            if not notice.payloads:
                self.oldest_first.remove(notice)
        return len(theirs) + self._cancel(group_key=group, actor=actor)

    def erase_actor(self, actor):
        for notice in self.oldest_first:
            notice.doers = [None if doer == actor else doer for doer in notice.doers]
        for call in self.scheduled:
            call["actor"] = None if call["actor"] == actor else call["actor"]

    def update(self, key, data):
        shown = [each for each in self.holders(key) if each.state != "dismissed"]
        for notice in shown:
            notice.payloads = [data]
        return len(shown)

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
