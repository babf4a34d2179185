import pytest

from tests.chaos.checks import violations
from tests.chaos.faults import FAULTS, faults_on
from tests.chaos.figures import figures
from tests.chaos.report import report

pytestmark = pytest.mark.timeout(1200)


def test_nothing_is_lost_or_doubled_through_every_kind_of_fault(result):
    assert not violations(result), report(result)
    assert {blow.fault for blow in result.blows if blow.has_hit} == set(faults_on(result.database))


def test_the_run_gives_every_check_something_to_look_at(result):
    ledger = result.ledger

    assert {each.title.split()[0] for each in ledger.acknowledged} == {"Plain", "Keyed", "Grouped"}
    assert any(notice.count > 1 for notice in result.notices.values())
    assert all([ledger.repeated, ledger.committed, ledger.abandoned, result.mails])
    assert all([ledger.ended_sockets, ledger.steady_requests, ledger.refusals, ledger.expired])
    assert all([ledger.chat_outages, result.chat_messages, result.insights["dismissed"]])
    assert max(result.meters.values()) >= 4
    assert len(ledger.dismissals_acknowledged) > ledger.dismissed_in_tabs > 0
    assert [bool(view.banner) for view in result.views] == [True] * 4


def test_the_figures_have_a_row_for_each_fault(result):
    lines = figures([result], seed=1).splitlines()

    assert f"| Events acknowledged by the API | {len(result.ledger.acknowledged):,} |" in lines
    for fault in faults_on(result.database):
        assert any(line.lower().startswith(f"| {fault.lower()} | 1 | ") for line in lines)


def test_every_fault_is_struck_on_some_database():
    assert {*faults_on("sqlite"), *faults_on("postgres")} == set(FAULTS)
