"""Something else in the place of an intent: the loader can only say that it is not one."""

import argparse
import os
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from dlnet_cfg import platforms
from dlnet_cfg.fabric.finding import Finding, InputError
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.source.text import read_text

_RULE = "invalid-intent"
_YAML = (".yaml", ".yml")


def _for_configs(folder: Path) -> str:
    quoted = shlex.quote(str(folder))
    return (
        f"`dlnet-cfg lint --configs {quoted}` checks a folder of saved configs, "
        f"and `dlnet-cfg import --configs {quoted}` writes an intent from it."
    )


def _is_config(path: Path) -> bool:
    if path.suffix.lower() in _YAML or not os.path.isfile(path):  # noqa: PTH113 (Path.is_file may raise)
        return False
    try:
        return platforms.detect(read_text(path, _RULE)) is not None
    except InputError:
        return False


def explained(args: argparse.Namespace, found: Sequence[Finding]) -> Sequence[Finding]:
    path: Path | None = getattr(args, "intent", None)
    if path is None or found[0].rule != _RULE:
        return found
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir may raise)
        return [replace(found[0], fix=f"Name the intent file. {_for_configs(path)}")]
    if _is_config(path):
        message = f"{path} is a device's config, not an intent"
        return InputError.of(_RULE, message, Origin(str(path), 0), _for_configs(path.parent)).findings
    return found
