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


def print_ratio(
    label: str,
    above: Sequence[float],
    below: Sequence[float],
    unit: str,
    *,
    at_least: float | None = None,
    at_most: float | None = None,
) -> None:
    """The median of each round's ratio, with the least and the greatest."""
    ratios = [top / bottom for top, bottom in zip(above, below, strict=True)]
    ratio = median(ratios)
    result = (
        f"{ratio:.2f} ({min(ratios):.2f} to {max(ratios):.2f}); "
        f"{figure(median(above))} / {figure(median(below))} {unit}"
    )
    if at_least:
        print_result(label, result, f"at least {at_least}", ratio >= at_least)
    elif at_most:
        print_result(label, result, f"at most {at_most}", ratio <= at_most)
    else:
        print(f"       {label}: {result}", flush=True)


def print_result(label: str, result: str, target: str, is_met: bool) -> None:
    print(f"{'met   ' if is_met else 'MISSED'} {label}: {result} [{target}]", flush=True)
