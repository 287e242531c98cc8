"""`dlnet-cfg lint`."""

import argparse
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from dlnet_cfg.cli import options, output
from dlnet_cfg.cli.exits import Exit
from dlnet_cfg.drift.compare import Drift
from dlnet_cfg.fabric.finding import Finding, InputError, Severity
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.intent import load_fabric
from dlnet_cfg.lint import lint
from dlnet_cfg.report import drift, findings
from dlnet_cfg.report.style import lines
from dlnet_cfg.workflows.diff import lint_devices
from dlnet_cfg.workflows.scope import USAGE

if TYPE_CHECKING:
    from dlnet_cfg.report.model import Report


def _verdict(args: argparse.Namespace, found: Iterable[Finding]) -> Exit:
    fails = any(finding.severity.order <= Severity(args.fail_on).order for finding in found)
    return Exit.FOUND if fails else Exit.CLEAN


def _page(report: "Report", fabric: Fabric) -> str:
    from dlnet_cfg.report.html import page

    return page(report, fabric)


def _without_intent(args: argparse.Namespace) -> Exit:
    from dlnet_cfg.report import configs
    from dlnet_cfg.workflows.lint_configs import lint_configs

    if args.configs is None:
        message = "--live needs an intent, which names the devices" if args.live else "there is nothing to check"
        raise InputError.of(USAGE, message, fix="Name an intent, or a folder of saved configs with --configs.")
    options.forbid(args, ("access", "workers"), "with --configs")
    result = lint_configs(args.configs, args.limit)
    report = partial(configs.report, result, args.configs, Severity(args.fail_on))
    output.emit(
        args,
        lambda style: configs.text(result, style),
        lambda: configs.data(result),
        report=report,
        own={"html": lambda: _page(report(), result.fabric)},
    )
    if result.incomplete:
        return Exit.UNREAD
    return _verdict(args, result.findings) if result.groups else Exit.USAGE


def run(args: argparse.Namespace) -> Exit:
    if args.intent is None:
        return _without_intent(args)
    compared: Drift = {}
    if args.configs or args.live:
        source = options.source(args)
        fabric, result, compared = lint_devices(load_fabric(args.intent), source, args.limit)
    else:
        options.forbid(args, ("access", "workers", "limit"), "without --live or --configs")
        result = lint(fabric := load_fabric(args.intent))
    unread = {name: device for name, device in compared.items() if device.failure or device.unknown}

    def report() -> "Report":
        from dlnet_cfg.report import linted

        return linted.report(fabric.name, result, compared, args.intent, Severity(args.fail_on))

    output.emit(
        args,
        lambda style: (
            lines(drift.unread(unread)) + findings.text(result.findings, result.not_checked, result.waived, style)
        ),
        lambda: findings.data(result.findings, result.not_checked) | (drift.data(unread) if unread else {}),
        report=report,
        own={"html": lambda: _page(report(), fabric)},
    )
    return Exit.UNREAD if unread else _verdict(args, result.findings)
