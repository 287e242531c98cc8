"""`dlnet-cfg audit`."""

import argparse
import contextlib
from functools import partial

from dlnet_cfg.cli import options, output
from dlnet_cfg.cli.exits import Exit
from dlnet_cfg.drift.compare import Status
from dlnet_cfg.drift.observe import observed_fabric
from dlnet_cfg.drift.shards import Shard
from dlnet_cfg.fabric.finding import InputError, Severity
from dlnet_cfg.intent import load_fabric
from dlnet_cfg.report import audit as view
from dlnet_cfg.report.style import printable
from dlnet_cfg.workflows.audit import webhook
from dlnet_cfg.workflows.audit.run import Audit, audit, collect
from dlnet_cfg.workflows.audit.state import OverlapError
from dlnet_cfg.workflows.scope import USAGE

_METRICS = "prometheus"


def _exit(result: Audit, fail_on: Severity) -> Exit:
    if any(each.status in (Status.INCOMPLETE, Status.UNREACHABLE) for each in result.verdict.drift.values()):
        return Exit.UNREAD
    fails = any(finding.severity.order <= fail_on.order for finding in result.verdict.findings)
    return Exit.FOUND if fails else Exit.CLEAN


def _collect(args: argparse.Namespace) -> Exit:
    reason = "with --save, which judges nothing"
    options.forbid(args, ("configs", "max_age", "limit", "fail_on", "webhook_file"), reason)
    if others := output.asked_for(args).difference(output.FORMATS):
        fix = "Ask for it where the snapshots are judged, with --configs."
        raise InputError.of(USAGE, f"the format {min(others)} has nothing to show {reason}", fix=fix)
    shard, source = args.shard or Shard(0, 1), options.live(args)
    taken = collect(load_fabric(args.intent), source, args.state, shard, args.save)
    output.emit(
        args, partial(view.shard_text, shard, args.save, taken), partial(view.shard_data, shard, args.save, taken)
    )
    return Exit.UNREAD if any(isinstance(each, str) for each in taken.values()) else Exit.CLEAN


def _share_metrics(args: argparse.Namespace) -> None:
    """node_exporter runs as another user, whatever our umask."""
    for name, path in args.output:
        if name == _METRICS and path.is_file():
            with contextlib.suppress(OSError):
                path.chmod(path.stat().st_mode | 0o044)


def _judge(args: argparse.Namespace) -> Exit:
    options.forbid(args, ("shard",), "without --save")
    if args.configs is None:
        options.forbid(args, ("max_age",), "without --configs")
    source, hook = options.source(args), webhook.configured(args.webhook_file)
    result = audit(load_fabric(args.intent), source, args.state, limit=args.limit, max_age=args.max_age, webhook=hook)
    for complaint in result.complaints:
        output.say(f"warning: {printable(complaint)}")
    fail_on = Severity(args.fail_on or Severity.ERROR)
    code, report = _exit(result, fail_on), partial(view.report, result, args.intent, fail_on)

    def page() -> str:
        from dlnet_cfg.report import html

        return html.page(report(), observed_fabric(result.fabric, result.verdict.observation))

    def metrics() -> str:
        from dlnet_cfg.report.metrics import render

        return render(result, code)

    own = {"html": page, _METRICS: metrics}
    output.emit(args, partial(view.text, result), partial(view.data, result), report=report, own=own)
    _share_metrics(args)
    return code


def run(args: argparse.Namespace) -> Exit:
    try:
        return _collect(args) if args.save else _judge(args)
    except OverlapError as error:
        args.output = []  # the run that holds the lock is about to write them
        output.emit_refusal(args, [error.finding])
        return Exit.UNREAD
