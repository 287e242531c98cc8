"""`dlnet-cfg verify hosts`."""

import argparse
from collections.abc import Mapping
from pathlib import Path

from dlnet_cfg.cli import options
from dlnet_cfg.cli.exits import Exit
from dlnet_cfg.cli.verify import common
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.intent import load_fabric
from dlnet_cfg.platforms.base import Capture
from dlnet_cfg.source.files import write_whole
from dlnet_cfg.transport.access import load_access
from dlnet_cfg.verify import outputs
from dlnet_cfg.verify.hosts.check import check
from dlnet_cfg.workflows.scope import USAGE, Saved, managed


def run(args: argparse.Namespace) -> Exit:
    source, fabric = options.source(args), load_fabric(args.intent)
    hosts = [device for device in managed(fabric, args.limit) if device.is_host]
    if not hosts:
        raise InputError.of(USAGE, "--limit matches no host" if args.limit else "the intent manages no host")
    if isinstance(source, Saved):
        options.forbid(args, ("save",), "with --configs")
        captures = outputs.saved(fabric, hosts, source.folder)
    else:
        captures = outputs.live(hosts, load_access(source.access), source.workers, lambda _, driver: driver.inspect())
        if args.save:
            _save(args.save, captures.results)
    return common.finish(args, fabric, check(fabric, captures))


def _save(folder: Path, captures: Mapping[str, Capture]) -> None:
    try:
        for host, capture in captures.items():
            (folder / host).mkdir(parents=True, exist_ok=True)
            write_whole(folder / host / "inspect.txt", "".join(capture.values()))
    except OSError as error:
        raise InputError.of(USAGE, f"--save: cannot write to {folder}: {error.strerror}") from None
