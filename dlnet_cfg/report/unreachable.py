"""The devices that could not be read, with each cause said once."""

from collections.abc import Mapping

from dlnet_cfg.fabric.names import by_cause, summary
from dlnet_cfg.report.style import wrapped


def unreachable(failures: Mapping[str, str]) -> list[str]:
    causes = (f"{summary(names, 20)}: {why}" for why, names in by_cause(failures).items())
    return [row for cause in causes for row in wrapped(cause, "unreachable: ", "  ")]
