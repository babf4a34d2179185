"""The geometry of the chart by day. It is stretched to fit, so its labels are not in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from noticebar.insights.figures import Figures

LINES = ("read", "followed", "dismissed", "muted")
HEIGHT, DAY_WIDTH = 100, 10


@dataclass(frozen=True)
class Chart:
    width: int
    #: The values of the grid's lines, from the top.
    ticks: list[int]
    #: The x, y and height of each day's bar of what was sent.
    bars: list[tuple[int, float, float]]
    #: The `points` of each figure's polyline.
    lines: dict[str, str]


def chart_of(days: Sequence[Figures]) -> Chart:
    highest = max(getattr(day, figure) for day in days for figure in ("sent", *LINES))
    steps = (digit * 10**power for power in count() for digit in (1, 2, 3, 4, 5, 6, 8))
    step: int = next(each for each in steps if 2 * each >= highest)

    def y(value: int) -> float:
        return round(HEIGHT * (1 - value / (2 * step)), 2)

    def points(figure: str) -> str:
        middles = count(DAY_WIDTH // 2, DAY_WIDTH)
        return " ".join(f"{next(middles)},{y(getattr(day, figure))}" for day in days)

    return Chart(
        width=DAY_WIDTH * len(days),
        ticks=[2 * step, step, 0],
        bars=[
            (DAY_WIDTH * place, y(day.sent), round(HEIGHT - y(day.sent), 2))
            for place, day in enumerate(days)
        ],
        lines={figure: points(figure) for figure in LINES},
    )
