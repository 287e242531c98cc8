"""Each run of a benchmark beside what it is held against."""

from collections.abc import Sequence

from dlnet_cfg.fabric import units
from dlnet_cfg.verify.benchmark.standing import Comparison, Standing

_HEADINGS = ("run", "test", "size", "result", "of bound", "of peers", "of baseline")


def _ratio(comparison: Comparison | None) -> float | None:
    return comparison.ratio if comparison else None


def _cells(each: Standing) -> tuple[str, ...]:
    run = each.run
    result = (units.size(run.size), run.figure(run.largest.rate, run.size)) if run.rows else ("-", "-")
    ratios = (each.efficiency, _ratio(each.peers), _ratio(each.baseline))
    return str(run.origin), run.kind, *result, *("-" if ratio is None else f"{ratio:.0%}" for ratio in ratios)


def table(standings: Sequence[Standing]) -> list[str]:
    columns = [column for column in zip(_HEADINGS, *map(_cells, standings), strict=True) if set(column[1:]) != {"-"}]
    padded = (
        [cell.ljust(width) if at < 2 else cell.rjust(width) for cell in column]
        for at, column in enumerate(columns)
        for width in [max(map(len, column))]
    )
    return ["  ".join(row) for row in zip(*padded, strict=True)]


def data(standings: Sequence[Standing]) -> dict[str, object]:
    """Rates are bytes a second."""
    return {
        "runs": [
            {
                "file": each.run.origin.file,
                "line": each.run.origin.line,
                "tool": each.run.tool,
                "test": each.run.test,
                "ranks": len(each.run.ranks) or None,
                "hosts": each.record.hosts,
                "settings": each.run.settings,
                "size": each.run.size if each.run.rows else None,
                "rate": each.run.largest.rate if each.run.rows else None,
                "microseconds": each.run.largest.microseconds if each.run.rows else None,
                "bound": each.bound.rate if each.bound else None,
                "of_bound": each.efficiency,
                "of_peers": _ratio(each.peers),
                "of_baseline": _ratio(each.baseline),
                "conclusive": each.is_judged,
            }
            for each in standings
        ]
    }
