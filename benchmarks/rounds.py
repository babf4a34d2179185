"""Alternating rounds, and how their results are printed."""

import json
import os
import re
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import TypeVar

T = TypeVar("T")
#: It names the file in which the rows of every process are gathered for the closing tables.
ROWS_VARIABLE = "BENCH_ROWS"


def alternate(rounds: int, runs: Mapping[str, Callable[[], T]]) -> dict[str, list[T]]:
    """Run each in turn, backwards in every other round, so that drift favours none."""
    results: dict[str, list[T]] = {name: [] for name in runs}
    for number in range(rounds):
        for name in reversed(list(runs)) if number % 2 else runs:
            results[name].append(runs[name]())
    return results


def microseconds(action: Callable[[], object], times: int) -> float:
    """The quickest of some runs, which is the one that other processes disturbed least."""
    spans = []
    for _ in range(times):
        began = time.perf_counter()
        action()
        spans.append(time.perf_counter() - began)
    return min(spans) * 1e6


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def print_ratio(
    label: str, above: Sequence[float], below: Sequence[float], unit: str, target: str = ""
) -> None:
    """The median of each round's ratio, with the least and the greatest. A miss is in bold."""
    ratios = [top / bottom for top, bottom in zip(above, below, strict=True)]
    digits = 2 if median(ratios) >= 0.1 else 3
    middle, least, greatest = (f"{of(ratios):.{digits}f}" for of in (median, min, max))
    if _misses(median(ratios), target):
        middle = f"**{middle}**"
    spread = f" ({least}\N{EN DASH}{greatest})" if len(ratios) > 1 else ""
    sides = f"{figure(median(above))} / {figure(median(below))} {unit}"
    print_result(label, f"{middle}{spread}; {sides}", target)


def print_result(label: str, result: str, target: str = "") -> None:
    print(f"| {label} | {target} | {result} |", flush=True)
    if path := os.environ.get(ROWS_VARIABLE):
        with Path(path).open("a") as rows:
            print(json.dumps([label, target, result]), file=rows)


def _misses(ratio: float, target: str) -> bool:
    if not (bound := re.match(r"at (least|most) (\d+(?:\.\d+)?)", target)):
        return False
    return ratio < float(bound[2]) if bound[1] == "least" else ratio > float(bound[2])
