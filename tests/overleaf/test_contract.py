"""The scenarios that were recorded from Overleaf's own service."""

import json
import re
import secrets

import pytest

from tests.support.overleaf import DATA

SCENARIOS = json.loads((DATA / "cases.json").read_text(encoding="utf-8"))


class AnyId:
    def __eq__(self, other):
        return bool(re.fullmatch("[0-9a-f]{24}", other))


def with_any_id(fields):
    return fields | {"_id": AnyId()} if fields.get("_id") == "<id>" else fields


def play(overleaf, scenario):
    names = {f"user{number}": "fe" + secrets.token_hex(11) for number in (1, 2, 3)}
    names["USER1"] = names["user1"].upper()
    names |= {"key": secrets.token_hex(4), "future": "2098-07-06T05:04:03.210Z"}
    for recorded in scenario["steps"]:
        text = json.dumps(recorded)
        for name, value in names.items():
            text = text.replace(f"{{{name}}}", value)
        step = json.loads(text, object_hook=with_any_id)

        response = overleaf.open(step["path"], method=step["method"], json=step.get("json"))

        body = response.json if response.is_json else response.text
        assert (response.status_code, body) == (step["status"], step["body"]), recorded
        if isinstance(body, list):
            names |= {f"id{place}": each["_id"] for place, each in enumerate(body)}


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario["name"])
def test_the_listener_answers_as_the_original_did(overleaf, scenario):
    play(overleaf, scenario)
