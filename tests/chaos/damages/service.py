"""The faults themselves, sockets, tabs and the health of the service."""

from tests.chaos import checks
from tests.chaos.damages import found_by


@found_by(checks.every_fault_hit, "did not hit")
def nothing_felt_a_fault(result):
    for blow in result.blows:
        blow.felt *= blow.fault != "kill a node"


@found_by(checks.every_fault_hit, "did not hit")
def a_fault_fell_on_an_idle_site(result):
    for blow in result.blows:
        blow.in_flight *= blow.fault != "kill a node"


@found_by(checks.ended_sessions_get_nothing, "stayed open")
def a_socket_outlives_its_session(result):
    result.ledger.ended_sockets[0].has_closed = False


@found_by(checks.ended_sessions_get_nothing, "showed a notice")
def a_socket_gets_one_more_notice(result):
    result.ledger.ended_sockets[0].has_leaked = True


@found_by(checks.the_steady_user_is_always_answered, "was answered 503")
def a_bystander_is_refused(result):
    result.ledger.steady_requests[0].status = 503


@found_by(checks.the_steady_user_is_always_answered, "took 29 s")
def a_job_freezes_the_site(result):
    result.ledger.steady_requests[0].seconds = 29


@found_by(checks.every_tab_equals_the_database, "no tab")
def the_tabs_are_gone(result):
    result.views.clear()


@found_by(checks.every_tab_equals_the_database, "the bell")
def a_bell_is_behind(result):
    result.views[-1].unread -= 1


@found_by(checks.every_tab_equals_the_database, "the banner")
def a_banner_is_out_of_order(result):
    result.views[-1].banner.reverse()


@found_by(checks.every_tab_equals_the_database, "the banner")
def a_banner_shows_a_wrong_count(result):
    result.views[0].banner[0][1] += 1


@found_by(checks.every_tab_equals_the_database, "the bar")
def a_bar_lacks_a_broadcast(result):
    result.views[-1].bar.pop()


@found_by(checks.every_tab_equals_the_database, "was reloaded")
def a_tab_is_reloaded(result):
    result.views[0].is_first_page = False


@found_by(checks.every_tab_equals_the_database, "is offline")
def a_tab_stays_offline(result):
    result.views[0].live = "offline"


@found_by(checks.the_service_is_well, "answers 503")
def one_worker_stays_unwell(result):
    result.health[-1] = 503, "The background job 'queue' is failing or has stopped."


@found_by(checks.the_service_is_well, "workers are running")
def a_worker_stays_dead(result):
    result.running_workers -= 1


@found_by(checks.the_service_is_well, "is damaged")
def the_file_is_corrupt(result):
    result.corruption.append("row 7 missing from index noticebar_notices_by_id")


@found_by(checks.every_failure_was_a_503, "answered 500")
def a_request_crashes(result):
    result.ledger.surprises.append("POST /notices was answered 500")
