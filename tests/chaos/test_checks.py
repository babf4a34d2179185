"""The checker can fail: each complaint that it can make is drawn from a real, damaged result."""

import ast
import inspect

import pytest

from tests.chaos import checks
from tests.chaos.damages import channels, notices, service
from tests.chaos.report import report

pytestmark = pytest.mark.timeout(1200)
DAMAGES = [
    pytest.param(damage, *damage.found_by, id=name)
    for module in (service, notices, channels)
    for name, damage in vars(module).items()
    if hasattr(damage, "found_by")
]


@pytest.mark.parametrize(("damage", "check", "complaint"), DAMAGES)
def test_damage_is_found(short_run, damage, check, complaint):
    result = short_run("sqlite")
    assert list(check(result)) == []

    damage(result)

    assert complaint in " ".join(checks.violations(result)[check.__name__])
    assert f"FAILED  {check.__name__.replace('_', ' ')}" in report(result)


def test_no_complaint_of_any_check_goes_untried():
    for check in checks.CHECKS:
        tried = [each.values[2] for each in DAMAGES if each.values[1] is check]
        assert tried, check.__name__
        nodes = ast.walk(ast.parse(inspect.getsource(check)))
        assert len(set(tried)) >= sum(isinstance(node, ast.Yield) for node in nodes), check.__name__
