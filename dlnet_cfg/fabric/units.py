"""Quantities as people read them."""

from collections.abc import Sequence

from dlnet_cfg.fabric.values import Threshold

MICROSECOND = 1_000
MILLISECOND = 1_000_000
SECOND = 1_000_000_000


def _scaled(amount: float, scales: Sequence[tuple[str, int]]) -> str:
    """In the largest unit that loses nothing at three decimals."""
    for unit, scale in scales[:-1]:
        if amount >= scale and amount * 1000 % scale == 0:
            return f"{amount / scale:.10g}{unit}"
    return f"{amount:.15g}{scales[-1][0]}"


def size(count: float) -> str:
    for unit, scale in (("GiB", 1 << 30), ("MiB", 1 << 20), ("MB", 10**6), ("KiB", 1 << 10), ("KB", 1000)):
        if count >= scale and count % scale == 0:
            return f"{int(count // scale)}{unit}"
    return f"{count:.15g}B"


def duration(nanoseconds: float) -> str:
    return _scaled(nanoseconds, (("s", SECOND), ("ms", MILLISECOND), ("us", MICROSECOND), ("ns", 1)))


def rate(bits_a_second: float) -> str:
    return _scaled(bits_a_second, (("Tbps", 10**12), ("Gbps", 10**9), ("Mbps", 10**6), ("Kbps", 1000), ("bps", 1)))


def depth(threshold: Threshold) -> str:
    if threshold.unit == "bytes":
        return size(threshold.amount)
    suffix = {"cells": " cells", "percent": "%", "microseconds": "us"}[threshold.unit]
    return f"{threshold.amount:.15g}{suffix}"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
