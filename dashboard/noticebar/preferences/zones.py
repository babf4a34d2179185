"""Time zones by name, as people and browsers spell them."""

from functools import cache
from typing import Annotated
from zoneinfo import available_timezones

from pydantic import AfterValidator, StringConstraints

from noticebar.core.translation import _

_REGIONS = "Africa America Antarctica Arctic Asia Atlantic Australia Europe Indian Pacific"


@cache
def _by_folded_name() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones() - {"localtime", "Factory"}}


def zone_named(typed: str | None) -> str | None:
    """The zone's exact name, or None: " america/new york" is "America/New_York"."""
    return _by_folded_name().get("_".join((typed or "").lower().split()))


@cache
def zones_to_offer() -> list[str]:
    regions = _REGIONS.split()
    places = (name for name in _by_folded_name().values() if name.partition("/")[0] in regions)
    return ["UTC", *sorted(places)]


def _known(typed: str) -> str:
    if name := zone_named(typed):
        return name
    raise ValueError(_("must be the name of a time zone, such as Europe/Paris"))


ZoneName = Annotated[str, StringConstraints(max_length=64), AfterValidator(_known)]
