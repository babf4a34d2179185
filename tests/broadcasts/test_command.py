import shlex
from datetime import UTC, datetime

import pytest

from noticebar.broadcasts import store
from noticebar.core.runtime import runtime
from tests.support.broadcasts import titles_in_bar
from tests.support.databases import only_on
from tests.support.docs import code_blocks

pytestmark = pytest.mark.usefixtures("clock")


def run(app, line):
    return app.test_cli_runner().invoke(args=["noticebar", "broadcast", *shlex.split(line)])


def test_a_title_is_enough_to_publish(app, ada):
    result = run(app, "'Back soon'")

    assert result.output == f"live {store.page().broadcasts[0].id}\n"
    assert titles_in_bar(ada.client) == ["Back soon"]


def test_every_option_reaches_the_broadcast(app):
    run(
        app,
        "Upgrade --message '*Soon*' --audience EVERYONE --not-dismissible --timezone asia/tokyo "
        "--starts 2031-03-05T09:00Z --ends 23:00 "
        "--work-starts '5 Mar 2031 21:00' --work-ends 2031-03-05T14:00+01:00",
    )

    (made,) = store.page().broadcasts
    assert (made.message, made.level, made.audience) == ("*Soon*", "maintenance", "everyone")
    assert (made.state, made.dismissible) == ("scheduled", False)
    assert [made.starts_at, made.work_starts_at, made.work_ends_at, made.ends_at] == [
        datetime(2031, 3, 5, hour, tzinfo=UTC) for hour in (9, 12, 13, 14)
    ]


@only_on("sqlite")
def test_a_mistake_is_named_and_nothing_is_published(app):
    for line, message in [
        ("' '", "title: "),
        ("x" * 201, "at most 200"),
        ("A --starts '2031-03-05 9:00'", "or --timezone"),
        ("A --timezone Mars", "such as Europe/Berlin"),
        ("A --starts '2031-03-30 2:30' --timezone Europe/Berlin", "does not exist"),
        ("A --starts 2031-03-06T09:00Z --ends 2031-03-05T09:00Z", "--ends is before --starts"),
        ("A --starts 2030-03-05T09:00Z --ends 2030-03-06T09:00Z", "--ends is in the past"),
        ("A --starts 22:00-23:00 --timezone UTC", "not a date and time"),
        ("A --ends '8 hours' --timezone UTC", "not a date and time"),
        ("A --work-starts 23:00Z --work-ends 01:00Z", "--work-ends is before --work-starts"),
        ("A --work-starts 2031-03-05T09:00Z", "--work-ends is needed with --work-starts"),
    ]:
        result = run(app, line)
        assert (result.exit_code, message in result.output) == (2, True), result.output
    assert store.page().broadcasts == []


@only_on("sqlite")
def test_nothing_is_published_while_noticebar_is_off(make_app):
    result = run(make_app(NOTICEBAR_ENABLED=False), "Upgrade")

    assert (result.exit_code, store.page().broadcasts) == (1, [])


@only_on("sqlite")
def test_a_locked_database_is_a_message(make_app):
    app = make_app(NOTICEBAR_DATABASE_WAIT_SECONDS=0.05)

    with runtime().database.write():
        result = run(app, "Upgrade")

    assert result.output == "Error: Nothing was published: database is locked\n"


@only_on("sqlite")
def test_the_manuals_commands_publish(app):
    (block,) = code_blocks("docs/broadcasts.md", "sh")
    lines = block.replace("\\\n", "").splitlines()

    results = [run(app, line.removeprefix("noticebar broadcast")) for line in lines]

    assert [result.output.split()[0] for result in results] == ["live", "scheduled", "live", "live"]


def test_with_a_key_it_can_run_again_and_changes_only_what_it_gives(app, clock):
    ends = "--ends 2031-03-05T09:00Z"
    run(app, f"Upgrade --key db --tag org:acme --tag b --path '/a/*' --not-dismissible {ends}")
    clock.advance(days=7)

    again = run(app, f"Reworded --key db {ends}")

    (made,) = store.page().broadcasts
    assert (again.output, made.title) == (f"ended {made.id}\n", "Reworded")
    assert (made.tags, made.paths, made.dismissible) == (["b", "org:acme"], ["/a/*"], False)


@only_on("sqlite")
@pytest.mark.parametrize("option", ["tag", "path", "key"])
def test_an_option_from_an_unset_variable_publishes_nothing(app, option):
    result = run(app, f"Offer --{option} ''")

    assert (result.exit_code, option in result.output, store.page().broadcasts) == (2, True, [])
