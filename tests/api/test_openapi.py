"""The description is valid, and no generated request gets a 5xx or an answer outside it."""

import hypothesis
import pytest
import schemathesis
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from noticebar.api.dispatch import ROUTES
from noticebar.channels.push.subscription import Subscription
from tests.support.apps import HELLO
from tests.support.databases import only_on

CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]
EXAMPLES_PER_MODE = 10


@pytest.fixture
def app(make_app, push_service):
    return make_app(NOTICEBAR_PUSH_ORIGINS=push_service.origin)


@pytest.fixture
def schema(app):
    return schemathesis.openapi.from_wsgi("/api/v1/openapi.json", app)


@only_on("sqlite")
def test_the_description_is_valid_openapi_with_every_route(schema):
    schema.validate()

    described = {operation.ok().label for operation in schema.get_all_operations()}
    # Schemathesis leaves out the route that it read the description from.
    assert described | {"GET /openapi.json"} == {f"{route.method} {route.path}" for route in ROUTES}


def test_generated_requests_get_no_5xx_and_no_answer_outside_the_schema(schema, api, push_service):
    unanswered = []
    for result in schema.get_all_operations():
        operation = result.ok()
        if not any(200 <= status < 300 for status in statuses_from(operation, api, push_service)):
            unanswered.append(operation.label)

    # Refusals alone would leave the schema of the answer untested.
    assert unanswered == []


def examples_of(operation, push_service):
    (route,) = (route for route in ROUTES if f"{route.method} {route.path}" == operation.label)
    if route.body is Subscription:
        return [push_service.subscription("phone")]
    return route.body.model_json_schema().get("examples", []) if route.body else []


def statuses_from(operation, api, push_service):
    statuses = []
    api.send(group_key="g")
    real_ids = {
        "user_id": "ada",
        "notice_id": api.send(group_key="g").json["id"],
        "broadcast_id": api.post("/broadcasts", HELLO).json["id"],
        "device_id": push_service.add_device("ada").id,
    }

    def check(case):
        headers = {"Authorization": f"Bearer {api.key}"}
        statuses.append(case.call_and_validate(headers=headers, checks=CHECKS).status_code)

    def check_with_real_ids(case):
        case.path_parameters = {name: real_ids[name] for name in case.path_parameters or {}}
        check(case)

    for example in examples_of(operation, push_service):
        check(operation.Case(path_parameters=real_ids, body=example))
        assert statuses[-1] < 300
    for mode, test in [
        (schemathesis.GenerationMode.POSITIVE, check_with_real_ids),
        (schemathesis.GenerationMode.POSITIVE, check),
        (schemathesis.GenerationMode.NEGATIVE, check),
    ]:
        run = hypothesis.given(operation.as_strategy(generation_mode=mode))(test)
        hypothesis.settings(
            max_examples=EXAMPLES_PER_MODE,
            derandomize=True,
            deadline=None,
            suppress_health_check=list(hypothesis.HealthCheck),
        )(run)()
    return statuses
