"""The rate limit: so many requests for each key, in each second, in each worker process."""

from noticebar.api.problems import Problem
from noticebar.core import clock
from noticebar.core.runtime import Runtime


def _seconds_and_counts(_current: Runtime) -> dict[str, tuple[int, int]]:
    return {}


def count_request(current: Runtime, key_id: str) -> None:
    counts = current.service(_seconds_and_counts)
    second = int(clock.now().timestamp())
    counted_second, count = counts.get(key_id, (second, 0))
    count = count + 1 if counted_second == second else 1
    counts[key_id] = second, count
    limit = current.settings.api_requests_per_second
    if count > limit:
        detail = f"This key is over the limit of {limit:,} requests a second."
        raise Problem(429, detail, headers={"Retry-After": "1"})
