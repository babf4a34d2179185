"""Random histories, played on the store and on the plain model."""

import json
import re
from contextlib import contextmanager, nullcontext
from email import message_from_bytes
from email.policy import default
from functools import partial
from itertools import count

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from noticebar import Actor, erase_user, mark_read, notify, notify_many, resolve, retract, update
from noticebar.deliveries.channel import MAX_LISTED
from noticebar.notices import inbox
from noticebar.notices.models import notices
from noticebar.notices.pending_work import apply_leftovers
from noticebar.notices.purge import purge
from noticebar.notices.scheduled import scheduled
from noticebar.notices.scheduled_work import send_due
from noticebar.preferences.store import resubscribe, unsubscribe
from tests.notices.callers import committed_by_a_caller_that_dies, write
from tests.notices.model import ModelInbox, ModelMailbox
from tests.support.apps import Person, rows
from tests.support.mail import prefer, work_after

USERS = ["ada", "grace"]
users, names = st.sampled_from(USERS), st.sampled_from(["a", "b"])
hours = st.sampled_from([1, 23, 24, 89 * 24, 90 * 24])
ways = st.one_of(
    st.just({}),
    st.fixed_dictionaries({"key": names, "force": st.booleans()}),
    st.fixed_dictionaries({"group_key": names}),
)
ACTORS = ["al", "bo", "cy", "di"]
actors = st.sampled_from(ACTORS)
callers = st.sampled_from(["direct", "direct", "commits", "dies", "dies"])


class Store(RuleBasedStateMachine):
    """The model applies each call at once. The store must agree with it after catching up."""

    def __init__(self, app, clock):
        super().__init__()
        self.app, self.clock, self.numbers = app, clock, count()
        self.people = {user: Person(app, user) for user in USERS}
        self.models = {user: ModelInbox(clock, user) for user in USERS}
        for user in USERS:
            erase_user(user)
        #: The users for whom a dead caller may have left something in the queue.
        self.behind = set()

    @contextmanager
    def calling(self, caller, to):
        """Gives a function that checks an answer. `to` is None for a call for all users."""

        def check(answer, expected):
            assert answer == expected if caller == "direct" else answer == "queued"

        if caller == "dies":
            with committed_by_a_caller_that_dies(self.app):
                yield check
            self.behind.update(to or USERS)
            return
        if caller == "commits":
            write(self.app)
        yield check
        self.app.db.session.commit()
        self.behind.difference_update(to or ())

    @initialize()
    def reply(self):
        """At the start and after a wait, since chance alone seldom tries a group's window."""
        self.send("direct", USERS, "message", {"group_key": "a"}, None, None, None, ["al", "bo"])

    def change(self, caller, to, call, expected):
        with self.calling(caller, to) as check:
            tally = call()
            check(tally if tally.status == "done" else tally.status, expected)

    @rule()
    def background_work(self):
        apply_leftovers()
        self.behind.clear()

    @rule()
    def send_what_is_due(self):
        self.background_work()
        send_due()
        for model in self.models.values():
            model.send_due()

    @rule(user=users)
    def roll_back(self, user):
        write(self.app)
        notify_many([user], "message", {"title": "Never"}), erase_user(user)
        self.app.db.session.rollback()

    @rule(caller=callers, user=users)
    def erase(self, caller, user):
        held = self.models[user].present() + self.models[user].scheduled
        self.change(caller, [user], lambda: erase_user(user), len(held))
        self.models[user] = ModelInbox(self.clock, user)

    @rule(actor=actors)
    def erase_an_actor(self, actor):
        self.background_work()
        erase_user(actor)
        for model in self.models.values():
            model.erase_actor(actor)

    @rule(caller=callers, user=users, group=names, actor=actors)
    def retract_an_actor(self, caller, user, group, actor):
        expected = self.models[user].retract_actor(group, actor)
        call = partial(retract, group_key=group, actor_id=actor, user_id=user)
        self.change(caller, [user], call, expected)

    @rule(caller=callers, key=names, user=st.none() | users)
    def update_quietly(self, caller, key, user):
        data = {"title": next(self.numbers)}
        expected = sum(self.models[each].update(key, data) for each in ([user] if user else USERS))
        call = partial(update, key, data, user_id=user, all_users=not user)
        self.change(caller, [user] if user else None, call, expected)

    @rule(
        caller=callers,
        to=st.lists(users, min_size=1, unique=True),
        kind=st.sampled_from(["message", "message", "other", "terms"]),
        way=ways,
        dedupe_key=st.none() | names,
        lasts=st.none() | hours,
        waits=st.sampled_from([None, None, 0, 1, 24]),
        doers=st.lists(st.sampled_from([None, "self", *ACTORS]), min_size=1, max_size=7),
    )
    def send(self, caller, to, kind, way, dedupe_key, lasts, waits, doers):
        if kind == "terms" and "key" not in way:
            lasts = lasts or 24
        options = way | {
            "kind": kind,
            "dedupe_key": dedupe_key,
            "send_at": None if waits is None else self.clock.after(hours=waits),
            "expires_at": lasts and self.clock.after(hours=(waits or 0) + lasts),
        }
        with self.calling(caller, to) as check:
            for doer in doers if "group_key" in way else doers[:1]:
                if doer == "self":
                    doer = to[0] if len(to) == 1 else None
                options["data"] = {"title": next(self.numbers)}
                outcomes = notify_many(to, actor=doer and Actor(doer, doer.title()), **options)
                for user, outcome in zip(to, outcomes, strict=True):
                    check(outcome.status, self.models[user].notify(actor=doer, **options))
                    if outcome.status == "created":
                        self.models[user].oldest_first[-1].id = outcome.id

    @rule(
        user=users,
        place=st.integers(0, 3),
        action=st.sampled_from(["read", "mark_unread", "dismiss", "snooze"]),
    )
    def act(self, user, place, action):
        self.background_work()
        self.each_user_sees_what_the_model_says()
        model = self.models[user]
        for notice in model.present()[::-1][place : place + 1]:
            # Each snooze ends at a moment of its own, so that the list has one right order.
            end = self.clock.after(hours=22, seconds=next(self.numbers))
            until = [end] if action == "snooze" else []
            changed = getattr(inbox, action)(user, notice.id, *until)
            if notice.must_be_answered():
                assert not changed
                continue
            getattr(model, action)([notice] if action == "read" else notice, *until)

    @rule(user=users)
    def read_all(self, user):
        self.background_work()
        free = [each for each in self.models[user].listed() if not each.sticky]
        assert inbox.read_all(user) == self.models[user].read(free)

    @rule(caller=callers, user=users, name=names, by=st.sampled_from(["key", "group_key"]))
    def host_marks_read(self, caller, user, name, by):
        model = self.models[user]
        group = [each for each in model.present() if each.group == name]
        expected = model.read(model.holders(name) if by == "key" else group)
        self.change(caller, [user], lambda: mark_read(user, **{by: name}), expected)

    @rule(
        caller=callers, call=st.sampled_from([resolve, retract]), key=names, user=st.none() | users
    )
    def end(self, caller, call, key, user):
        models = [self.models[user]] if user else self.models.values()
        expected = sum(getattr(model, call.__name__)(key) for model in models)
        to = [user] if user else None
        self.change(caller, to, lambda: call(key, user_id=user, all_users=not user), expected)

    @rule(span=hours, then_purge=st.booleans(), then_reply=st.booleans(), then_send=st.booleans())
    def wait(self, span, then_purge, then_reply, then_send):
        self.background_work()
        self.clock.advance(hours=span)
        if then_send:
            self.send_what_is_due()
        if then_purge:
            purge()
            for model in self.models.values():
                model.purge()
        if then_reply:
            self.reply()

    def learn_ids(self, user):
        """A queued call answers with no id. Every payload's title is unique, so that finds it."""
        for notice in self.models[user].present():
            if notice.id is None:
                theirs = [row for row in rows(notices) if row.user_id == user and row.data]
                (notice.id,) = [
                    row.id for row in theirs if json.loads(row.data) == notice.payloads[0]
                ]

    @invariant()
    def each_user_sees_what_the_model_says(self):
        for user in sorted(set(USERS) - self.behind):
            model = self.models[user]
            self.learn_ids(user)
            expected = [(n.id, n.state, n.count, n.payloads, n.expires_at) for n in model.listed()]
            assert [
                (n.id, n.state, n.count, [n.data, *(data for _, data in n.earlier)], n.expires_at)
                for n in self.people[user].notices()
            ] == expected
            assert [
                ([actor.id for actor in n.actors], n.actor_count, n.sticky)
                for n in self.people[user].notices()
            ] == [(n.actors()[:3], len(n.actors()), n.must_be_answered()) for n in model.listed()]
            waiting = [row for row in rows(scheduled) if row.user_id == user]
            assert len(waiting) == len(model.scheduled)
            assert self.people[user].unread_count() == sum(n[1] == "unread" for n in expected)


class Mail(RuleBasedStateMachine):
    """One user changes their mind while mail waits. Mail is decided when it is due."""

    def __init__(self, app, clock, server):
        super().__init__()
        self.app, self.clock, self.server = app, clock, server
        self.model, self.numbers = ModelMailbox(), count()
        self.seen = len(server.offered)
        erase_user("ada")

    @initialize()
    def begin_with_mail_waiting(self):
        self.send(dies=False)

    def teardown(self):
        self.background_work(days=8)

    # A digest names so many, and only counts the rest.
    @precondition(lambda self: len(self.model.waiting) < MAX_LISTED)
    @rule(dies=st.booleans())
    def send(self, dies):
        title = f"Title-{next(self.numbers)}-"
        with committed_by_a_caller_that_dies(self.app) if dies else nullcontext():
            outcome = notify("ada", "message", {"title": title}, key=title)
        expected = self.model.notify(title)
        assert outcome.status == ("queued" if dies else expected)

    @rule(email=st.sampled_from(["off", "off", "immediate", "daily", "weekly"]))
    def choose_mail(self, email):
        apply_leftovers()
        prefer("ada", email=email)
        self.model.choose_mail(email)

    @rule(in_app=st.booleans())
    def choose_in_app(self, in_app):
        apply_leftovers()
        prefer("ada", in_app=in_app)
        self.model.in_app = in_app

    @rule(again=st.booleans())
    def unsubscribe_or_undo_it(self, again):
        apply_leftovers()
        (resubscribe if again else unsubscribe)("ada", "email")
        self.model.unsubscribed = not again

    @precondition(lambda self: self.model.waiting)
    @rule(call=st.sampled_from([mark_read, resolve, retract]), newest=st.booleans())
    def end(self, call, newest):
        title = self.model.waiting.pop(-1 if newest else 0)
        assert call(key=title, user_id="ada") == 1

    @rule(days=st.sampled_from([0, 8]))
    def background_work(self, days):
        apply_leftovers()
        work_after(self.clock, days=days)
        mails, self.seen = self.server.offered[self.seen :], len(self.server.offered)
        texts = [message_from_bytes(mail, policy=default).get_body("plain") for mail in mails]
        mailed = [set(re.findall(r"Title-\d+-", text.get_content())) for text in texts]
        assert mailed == (self.model.mails_after_a_week() if days else [])


def play(machine, histories):
    options = {"derandomize": True, "database": None, "deadline": None}
    # Shrinking a history takes minutes against a real database.
    options |= {"phases": [Phase.generate]}
    options |= {"max_examples": histories, "suppress_health_check": list(HealthCheck)}
    run_state_machine_as_test(machine, settings=settings(stateful_step_count=40, **options))


def test_the_store_follows_the_model(make_app, kinds, clock):
    app = make_app(TESTING=False, **kinds)
    play(lambda: Store(app, clock), histories=40)


def test_mail_follows_the_model(mailing_app, clock, mail_server):
    play(lambda: Mail(mailing_app, clock, mail_server), histories=20)

    assert len(mail_server.mails()) > 5
