"""An intent against what the devices hold."""

from collections.abc import Sequence

from dlnet_cfg.drift.compare import Drift, compare
from dlnet_cfg.drift.observe import observed_fabric
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.lint import LintResult, lint
from dlnet_cfg.workflows.scope import Live, Saved, managed, observe


def diff(fabric: Fabric, source: Saved | Live, limit: Sequence[str] = ()) -> Drift:
    devices = managed(fabric, limit)
    return compare(fabric, devices, observe(fabric, devices, source))


def lint_devices(fabric: Fabric, source: Saved | Live, limit: Sequence[str] = ()) -> tuple[Fabric, LintResult, Drift]:
    """What the devices hold over the intent's links, and its findings. The drift says what could not be read."""
    devices = managed(fabric, limit)
    observation = observe(fabric, devices, source)
    observed = observed_fabric(fabric, observation)
    return observed, lint(observed), compare(fabric, devices, observation)
