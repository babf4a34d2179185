"""Alternating rounds, and how their results are printed."""

from collections.abc import Callable, Mapping, Sequence
from statistics import median
from typing import TypeVar

T = TypeVar("T")


def alternate(rounds: int, runs: Mapping[str, Callable[[], T]]) -> dict[str, list[T]]:
    """Run each in turn, backwards in every other round, so that drift favours none."""
    results: dict[str, list[T]] = {name: [] for name in runs}
    for number in range(rounds):
        for name in reversed(list(runs)) if number % 2 else runs:
            results[name].append(runs[name]())
    return results


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def print_ratio(label: str, above: Sequence[float], below: Sequence[float], unit: str) -> None:
    """The median of each round's ratio, with the least and the greatest."""
    ratios = [top / bottom for top, bottom in zip(above, below, strict=True)]
    print_result(
        label,
        f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f}); "
        f"{figure(median(above))} / {figure(median(below))} {unit}",
    )


def print_result(label: str, result: str) -> None:
    print(f"{label}: {result}", flush=True)
