"""BENCH_SCALE=0.01 shrinks every benchmark, to see that it runs. Its figures then mean nothing."""

import os

_SCALE = float(os.environ.get("BENCH_SCALE", "1"))


def scaled(full_size: int) -> int:
    return max(1, round(full_size * _SCALE))
