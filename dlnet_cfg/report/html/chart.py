"""Where a ramp's lines and labels go, in a picture of 360 by 180."""

from collections.abc import Callable
from typing import NamedTuple

from dlnet_cfg.fabric import units
from dlnet_cfg.report.html.ramps import Pause, Shape

_LEFT, _RIGHT, _TOP, _BOTTOM = 48, 352, 48, 150
_KNEE = 92  # the height of the ramp's end: drawn to scale, the usual few percent would lie flat
_BREAK = 200  # where the depth axis changes its scale, if the pauses are far beyond the ramp
_ROWS = (12, 29)
_TICK_WIDTH, _PAUSE_WIDTH = 64, 165


class Label(NamedTuple):
    x: float
    y: float
    anchor: str
    text: str


class Chart(NamedTuple):
    title: str
    line: str  # an SVG polyline's points
    depths: list[Label]
    probabilities: list[Label]
    pauses: list[Label]
    breaks: list[tuple[float, float]]  # where an axis is not to scale
    frame: tuple[int, int, int, int] = (_LEFT, _TOP, _RIGHT, _BOTTOM)


def _scale(shape: Shape) -> tuple[Callable[[float], float], bool]:
    """The x of a depth, and whether the axis is broken."""
    ramp, pause = 1.2 * max(shape.start, shape.end) or 1, shape.pause
    if isinstance(pause, Pause) and pause.one > 2 * ramp:
        near, far = (_BREAK - _LEFT) / ramp, (_RIGHT - _BREAK) / (1.1 * pause.two - ramp)
        return lambda depth: round(_LEFT + near * min(depth, ramp) + far * max(depth - ramp, 0), 1), True
    deepest = max(ramp, 1.1 * pause.two) if isinstance(pause, Pause) else ramp
    return lambda depth: round(_LEFT + (_RIGHT - _LEFT) * depth / deepest, 1), False


def _depths(shape: Shape, x: Callable[[float], float]) -> list[Label]:
    (left, first), (right, last) = sorted([(x(shape.start), shape.low), (x(shape.end), shape.high)])
    y, apart = _BOTTOM + 17, right - left >= _TICK_WIDTH
    if first == last:
        return [Label(left, y, "middle", units.depth(first))]
    return [
        Label(left, y, "middle" if apart else "end", units.depth(first)),
        Label(right, y, "middle" if apart else "start", units.depth(last)),
    ]


def _rough(depth: float) -> str:
    unit, scale = ("MiB", 1 << 20) if depth >= 1 << 20 else ("KiB", 1 << 10)
    return f"{depth / scale:.4g}{unit}"


def _pauses(pause: Pause, x: Callable[[float], float]) -> list[Label]:
    """The lower label points away from the other's line."""
    anchor, rows = ("start", _ROWS) if x(pause.two) + _PAUSE_WIDTH < _RIGHT else ("end", _ROWS[::-1])
    return [
        Label(x(pause.one), rows[0], anchor, f"1 port paused: {_rough(pause.one)}"),
        Label(x(pause.two), rows[1], anchor, f"2 ports paused: {_rough(pause.two)}"),
    ]


def chart(shape: Shape) -> Chart:
    x, broken = _scale(shape)
    knee = _TOP if shape.probability >= 100 else _KNEE if shape.probability else _BOTTOM
    start, end = x(shape.start), x(max(shape.start, shape.end))
    points = ((_LEFT, _BOTTOM), (start, _BOTTOM), (end, knee), (end, _TOP), (_RIGHT, _TOP))
    heights = {knee: f"{shape.probability:.3g}%", _BOTTOM: "0", _TOP: "100%"}
    return Chart(
        f"{units.depth(shape.low)} to {units.depth(shape.high)} at {shape.probability:.3g}%",
        " ".join(f"{across:g},{down}" for across, down in points),
        _depths(shape, x),
        [Label(_LEFT - 8, y, "end", text) for y, text in heights.items()],
        _pauses(shape.pause, x) if isinstance(shape.pause, Pause) else [],
        [(_BREAK, _BOTTOM)] * broken + [(_LEFT, (_TOP + _KNEE) / 2)] * (knee == _KNEE),
    )
