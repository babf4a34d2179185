"""Random histories, played on the store and on the plain model."""

from itertools import count

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from noticebar import erase_user, mark_read, notify_many, resolve, retract
from noticebar.notices import inbox
from noticebar.notices.purge import purge
from tests.notices.model import ModelInbox
from tests.support.apps import Person

USERS = ["ada", "grace"]
users, names = st.sampled_from(USERS), st.sampled_from(["a", "b"])
hours = st.sampled_from([1, 23, 24, 89 * 24, 90 * 24])
ways = st.one_of(
    st.just({}),
    st.fixed_dictionaries({"key": names, "force": st.booleans()}),
    st.fixed_dictionaries({"group_key": names}),
)


class Store(RuleBasedStateMachine):
    def __init__(self, app, clock):
        super().__init__()
        self.clock, self.numbers = clock, count()
        self.people = {user: Person(app, user) for user in USERS}
        self.models = {user: ModelInbox(clock) for user in USERS}
        for user in USERS:
            erase_user(user)

    @rule(
        to=st.lists(users, min_size=1, unique=True),
        kind=st.sampled_from(["message", "message", "other"]),
        way=ways,
        dedupe_key=st.none() | names,
        lasts=st.none() | hours,
        times=st.sampled_from([1, 1, 6]),
    )
    def send(self, to, kind, way, dedupe_key, lasts, times):
        expires_at = lasts and self.clock.after(hours=lasts)
        options = way | {"dedupe_key": dedupe_key, "expires_at": expires_at}
        for _ in range(times if "group_key" in way else 1):
            data = {"title": next(self.numbers)}
            for user, outcome in zip(to, notify_many(to, kind, data, **options), strict=True):
                assert outcome.status == self.models[user].notify(kind, data, **options)
                if outcome.status == "created":
                    self.models[user].oldest_first[-1].id = outcome.id

    @rule(
        user=users,
        place=st.integers(0, 3),
        action=st.sampled_from(["read", "mark_unread", "dismiss", "snooze"]),
    )
    def act(self, user, place, action):
        model = self.models[user]
        for notice in model.present()[::-1][place : place + 1]:
            until = [self.clock.after(hours=23)] if action == "snooze" else []
            getattr(inbox, action)(user, notice.id, *until)
            getattr(model, action)([notice] if action == "read" else notice, *until)

    @rule(user=users)
    def read_all(self, user):
        assert inbox.read_all(user) == self.models[user].read(self.models[user].listed())

    @rule(user=users, name=names, by_group=st.booleans())
    def host_marks_read(self, user, name, by_group):
        model = self.models[user]
        if by_group:
            group = [each for each in model.present() if each.group == name]
            assert mark_read(user, group_key=name) == model.read(group)
        else:
            assert mark_read(user, key=name) == model.read(model.holders(name))

    @rule(call=st.sampled_from([resolve, retract]), key=names, user=st.none() | users)
    def end(self, call, key, user):
        models = [self.models[user]] if user else self.models.values()
        expected = sum(getattr(model, call.__name__)(key) for model in models)
        assert call(key, user_id=user, all_users=not user) == expected

    @rule(span=hours, then_purge=st.booleans())
    def wait(self, span, then_purge):
        self.clock.advance(hours=span)
        if then_purge:
            purge()
            for model in self.models.values():
                model.purge()

    @invariant()
    def each_user_sees_what_the_model_says(self):
        for user, model in self.models.items():
            expected = [(n.id, n.state, n.count, n.payloads, n.expires_at) for n in model.listed()]
            assert [
                (n.id, n.state, n.count, [n.data, *(data for _, data in n.earlier)], n.expires_at)
                for n in self.people[user].notices()
            ] == expected
            assert self.people[user].unread_count() == sum(n[1] == "unread" for n in expected)


def test_the_store_follows_the_model(app, clock):
    run_state_machine_as_test(
        lambda: Store(app, clock),
        settings=settings(
            max_examples=40,
            stateful_step_count=40,
            derandomize=True,
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
