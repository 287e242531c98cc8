"""`dlnet-cfg verify links`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from dlnet_cfg.cli import options, output
from dlnet_cfg.cli.arguments.verify import INTERVAL
from dlnet_cfg.cli.exits import Exit
from dlnet_cfg.cli.verify import common
from dlnet_cfg.fabric.finding import InputError, Severity
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.fabric.units import count
from dlnet_cfg.intent import load_fabric
from dlnet_cfg.transport.access import load_access
from dlnet_cfg.verify import stored
from dlnet_cfg.verify.links import archive, baseline, samples
from dlnet_cfg.verify.links.check import Health, check
from dlnet_cfg.verify.links.physical import Marginal
from dlnet_cfg.workflows.scope import USAGE, managed


def _saved(args: argparse.Namespace, fabric: Fabric, devices: Sequence[Device]) -> list[samples.Round]:
    options.forbid(args, ("access", "workers", "save"), "with --configs")
    first, *later = args.configs
    if not later and (first / archive.INDEX).is_file():
        options.forbid(args, ("interval",), "with a folder of --save, which has its own times")
        return archive.read(first, devices)
    if not later:
        options.forbid(args, ("interval",), "with one sample")
    elif len(later) > 1 or any((folder / archive.INDEX).is_file() for folder in args.configs):
        raise InputError.of(USAGE, "--configs takes one folder of --save, or at most two folders of outputs")
    elif args.interval is None:
        raise InputError.of(USAGE, "two samples need the time between them", fix="Give --interval, such as 60s.")
    times = (0, args.interval)
    return [samples.saved(fabric, devices, folder, at) for folder, at in zip(args.configs, times, strict=False)]


def _live(args: argparse.Namespace, devices: Sequence[Device]) -> list[samples.Round]:
    source, interval = options.live(args), args.interval or INTERVAL
    access = load_access(source.access)

    def take(keep: samples.Keep | None) -> list[samples.Round]:
        output.say(f"sampling {count(len(devices), 'device')} twice, {interval:g}s apart")
        return samples.live(devices, access, source.workers, interval, keep)

    if args.save is None:
        return take(None)
    with archive.writing(args.save) as writer:
        rounds = take(writer.keep)
        writer.finish(rounds)
    return rounds


def _table(ranked: Sequence[Marginal]) -> list[str]:
    rows = [("rank", "start at", "other end", "errors/s", "flaps", "light")]
    for rank, each in enumerate(ranked, 1):
        light = f"{each.breach.light.direction} {each.breach.light.power:.1f} dBm" if each.breach else "-"
        errors = f"{each.errors:,.0f}" if each.errors >= 10 else f"{each.errors:.2g}"
        rows.append((str(rank), str(each.port), str(each.port.peer or "-"), errors, str(each.flaps), light))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)) for row in rows] if ranked else []


def _record(health: Health, path: Path) -> bool:
    found = health.verification
    if found.unread or not found.conclusive or any(each.severity is not Severity.INFO for each in found.findings):
        output.say(f"{path} was not written: a baseline is of a run with every device read and no finding")
        return False
    baseline.save(health.inquiry, path)
    output.say(f"wrote {path}{'' if health.loaded else ', with light and speeds only: no load was seen'}")
    return True


def run(args: argparse.Namespace) -> Exit:
    fabric = load_fabric(args.intent)
    devices = managed(fabric, args.limit)
    usual = baseline.load(args.baseline, fabric) if args.baseline else None
    if args.save_baseline:
        stored.check_room(baseline.Baseline, args.save_baseline)
    health = check(fabric, _saved(args, fabric, devices) if args.configs else _live(args, devices), usual)
    refused = args.save_baseline and not _record(health, args.save_baseline)
    code = common.finish(args, fabric, health.verification, _table(health.marginal))
    return max(code, Exit.FOUND) if refused else code
