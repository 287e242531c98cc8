"""A wrong path on the command line. A loader can only say that it cannot use the file; here we know what was typed."""

import argparse
import contextlib
import os
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from dlnet_cfg import platforms
from dlnet_cfg.cli.options import FIRST_ACCESS_FILE
from dlnet_cfg.fabric.finding import Finding, InputError
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.source.mistakes import nearest, shown
from dlnet_cfg.source.text import read_text

_RULE = "invalid-intent"
_YAML = (".yaml", ".yml")
_FIRST_FILE = {
    _RULE: "`dlnet-cfg init` and `dlnet-cfg import` write a first intent.",
    "invalid-access": FIRST_ACCESS_FILE,
}


def _for_configs(folder: Path) -> str:
    quoted = shlex.quote(str(folder))
    return (
        f"`dlnet-cfg lint --configs {quoted}` checks a folder of saved configs, "
        f"and `dlnet-cfg import --configs {quoted}` writes an intent from it."
    )


def _is_config(path: Path) -> bool:
    if path.suffix.lower() not in _YAML and path.is_file():
        with contextlib.suppress(InputError):
            return platforms.detect(read_text(path, _RULE)) is not None
    return False


def _absent(path: Path, finding: Finding) -> Finding:
    if near := nearest(path.name, sorted(each.name for each in path.parent.iterdir())):
        return replace(finding, fix=f"Did you mean {shown(path.with_name(near))}?")
    if advice := _FIRST_FILE.get(finding.rule):
        return replace(finding, fix=f"Check the path. {advice}")
    return finding


def _better(path: Path, finding: Finding) -> Finding:
    if not os.path.lexists(path):
        return _absent(path, finding)
    if finding.rule == _RULE and path.is_dir():
        return replace(finding, fix=f"Name the intent file. {_for_configs(path)}")
    if finding.rule == _RULE and _is_config(path):
        message = f"{path} is a device's config, not an intent"
        return InputError.of(_RULE, message, Origin(str(path), 0), _for_configs(path.parent)).findings[0]
    return finding


def explained(args: argparse.Namespace, found: Sequence[Finding]) -> Sequence[Finding]:
    first = found[0]
    inputs = (getattr(args, name, None) for name in ("intent", "file", "access", "configs", "plan", "baseline"))
    for path in inputs:
        if isinstance(path, Path) and first.origin and first.origin.file == str(path):
            with contextlib.suppress(OSError):
                return found if (better := _better(path, first)) is first else [better]
    return found
