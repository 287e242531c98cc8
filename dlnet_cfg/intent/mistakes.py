"""The mistakes of one run, so that all are reported together."""

from dataclasses import replace

from dlnet_cfg.fabric.finding import Finding, InputError, Related
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.source.mistakes import MOST_MISTAKES, in_order, mistake

RULE = "invalid-intent"


class Mistakes(list[Finding]):
    def __init__(self) -> None:
        super().__init__()
        self._distinct: set[tuple[str, Origin]] = set()

    def add(self, message: str, origin: Origin, fix: str, *related: Related) -> None:
        """Raises InputError once there are more than would be shown."""
        others = tuple(other for other in related if other.origin != origin)
        self.append(replace(mistake(RULE, message, origin, fix), related=others))
        self._distinct.add((message, origin))
        if len(self._distinct) > MOST_MISTAKES:
            raise InputError(in_order(self))
