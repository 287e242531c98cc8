"""Quantities as engineers type them. Every parser raises ValueError with the cause."""

import re
from collections.abc import Mapping
from fractions import Fraction

from dlnet_cfg.fabric.units import MICROSECOND, MILLISECOND, SECOND
from dlnet_cfg.fabric.values import Threshold
from dlnet_cfg.source.mistakes import BadValueError

_NUMBER = r"([0-9]{1,18}(?:\.[0-9]{1,18})?|\.[0-9]{1,18})"
_QUANTITY = re.compile(_NUMBER + r"\s*([^\s0-9.,]*)")
_QUOTIENT = {sign: re.compile(rf"{_NUMBER}(?:\s*{sign}\s*{_NUMBER})?") for sign in ":/"}

Scales = Mapping[str, int | Fraction]


def _scales(spellings: Scales) -> Scales:
    return {unit: scale for units, scale in spellings.items() for unit in units.split()}


_DURATIONS = _scales(
    {
        "ns nsec nsecs nanosecond nanoseconds": 1,
        "us \N{MICRO SIGN}s \N{GREEK SMALL LETTER MU}s usec usecs microsecond microseconds": MICROSECOND,
        "ms msec msecs millisecond milliseconds": MILLISECOND,
        "s sec secs second seconds": SECOND,
        "m min mins minute minutes": 60 * SECOND,
        "h hr hrs hour hours": 3600 * SECOND,
    }
)
_SIZES = _scales(
    {
        "b byte bytes": 1,
        "kb kbyte kbytes kilobyte kilobytes": 10**3,
        "mb mbyte mbytes megabyte megabytes": 10**6,
        "gb gbyte gbytes gigabyte gigabytes": 10**9,
        "kib kibyte kibytes kibibyte kibibytes": 1 << 10,
        "mib mibyte mibytes mebibyte mebibytes": 1 << 20,
        "gib gibibyte gibibytes": 1 << 30,
    }
)
_RATES: dict[str, int | Fraction] = {"bps": 1, "bit/s": 1, "gig": 10**9, "gige": 10**9} | {
    prefix + suffix: 1000**power
    for power, prefix in enumerate("kmgt", 1)
    for suffix in ("", "b", "e", "be", "bps", "b/s", "bit", "bits", "bit/s", "bits/s")
}
_RATES |= _scales({"megabit megabits": 10**6, "gigabit gigabits": 10**9})
_LENGTHS = _scales(
    {
        "cm": Fraction(1, 100),
        "m meter meters metre metres": 1,
        "km": 1000,
        "ft foot feet": Fraction(3048, 10_000),
    }
)
_PERCENT = _scales({"% percent": 1})
_CELLS = _scales({"cell cells": 1})


def _unit(text: str) -> str:
    match = _QUANTITY.fullmatch(text.strip())
    return match[2] if match else ""


def _amount(text: str, scales: Scales, kind: str, examples: str) -> Fraction:
    fix = f"Write it like {examples}."
    match = _QUANTITY.fullmatch(text.strip())
    if not match:
        if re.match(r"[0-9]+,[0-9]", text):
            raise BadValueError(text, "has a comma, which may mark decimals or thousands", fix)
        raise BadValueError(text, "is negative" if re.match(r"-[0-9]", text) else f"is not {kind}", fix)
    number, unit = Fraction(match[1]), match[2].lower()
    if not unit and number:
        raise BadValueError(text, "has no unit", fix)
    if unit and unit not in scales:
        raise BadValueError(text, f"is not in a unit of {kind}", fix)
    return number * scales.get(unit, 1)


def parse_duration(text: str) -> int:
    """Nanoseconds."""
    return round(_amount(text, _DURATIONS, "a time", "300us, 200ms, 30s or 2m"))


def _size(text: str, examples: str) -> int:
    if re.fullmatch(r"[kKmMgG]|[kKmMgG]?b|[KMG]ib", _unit(text)):
        fix = "Write KB or MB for powers of 1,000 bytes, KiB or MiB for powers of 1,024."
        raise BadValueError(text, "has an ambiguous unit, which may be bits or bytes", fix)
    return round(_amount(text, _SIZES, "a size", examples))


def parse_size(text: str) -> int:
    """Bytes."""
    return _size(text, "200KB or 2MiB")


def parse_rate(text: str) -> int:
    """Bits a second."""
    if "B" in _unit(text) and not _unit(text).upper().endswith("BE"):
        raise BadValueError(text, "has an ambiguous unit: a capital B is bytes", "Write it like 400G or 50Mbps.")
    return round(_amount(text, _RATES, "a speed", "400G or 50Mbps"))


def parse_length(text: str) -> float:
    """Metres."""
    return float(_amount(text, _LENGTHS, "a length", "3m or 2km"))


def parse_percent(text: str) -> float:
    amount = _amount(text, _PERCENT, "a percentage", "10%")
    return int(amount) if amount.denominator == 1 else float(amount)


def parse_depth(text: str) -> Threshold:
    """A size, a number of cells, or a percentage of the queue."""
    unit = _unit(text).lower()
    if unit in _PERCENT:
        return Threshold(parse_percent(text), "percent")
    if unit not in _CELLS:
        return Threshold(_size(text, "150KB, 2MiB, 2000 cells or 55%"), "bytes")
    cells = _amount(text, _CELLS, "a size", "2000 cells")
    if cells.denominator != 1:
        raise BadValueError(text, "is not a whole number of cells", "Round it.")
    return Threshold(int(cells), "cells")


def _quotient(text: str, sign: str, kind: str, examples: str) -> Fraction:
    match = _QUOTIENT[sign].fullmatch(text.strip())
    if not match or not Fraction(match[2] or 1):
        raise BadValueError(text, f"is not {kind}", f"Write it like {examples}.")
    return Fraction(match[1]) / Fraction(match[2] or 1)


def parse_ratio(text: str) -> float:
    return float(_quotient(text, ":", "a ratio", "2 or 2:1"))


def parse_fraction(text: str) -> Fraction:
    return _quotient(text, "/", "a fraction", "1/256 or 0.25")
