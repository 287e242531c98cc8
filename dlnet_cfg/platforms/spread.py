"""The limit on a config's ranges of ports, by which a short file can stand for a vast one."""

from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.origin import Origin

MOST_LINES = 100_000


class Spread:
    """Counts the lines that ranges stand for, before they are applied."""

    def __init__(self) -> None:
        self._lines = 0

    def add(self, ports: int, lines: int, origin: Origin | None) -> None:
        """Raises InputError past the limit."""
        self._lines += ports * lines if ports > 1 else 0
        if self._lines > MOST_LINES:
            message = f"the configuration's ranges of ports stand for more than {MOST_LINES:,} lines"
            raise InputError.of("invalid-config", message, origin, "Check the ranges' ends.")
