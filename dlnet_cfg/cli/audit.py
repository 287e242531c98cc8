"""`dlnet-cfg audit`."""

import argparse
import contextlib
import re
from datetime import timedelta
from functools import partial
from pathlib import Path

from dlnet_cfg.cli import options, output
from dlnet_cfg.cli.exits import Exit
from dlnet_cfg.drift.compare import Status
from dlnet_cfg.drift.observe import observed_fabric
from dlnet_cfg.drift.shards import Shard
from dlnet_cfg.fabric.finding import InputError, Severity
from dlnet_cfg.fabric.units import SECOND
from dlnet_cfg.intent import load_fabric
from dlnet_cfg.report import audit as view
from dlnet_cfg.report.style import printable
from dlnet_cfg.source.mistakes import BadValueError
from dlnet_cfg.source.quantities import parse_duration
from dlnet_cfg.workflows.audit import webhook
from dlnet_cfg.workflows.audit.run import Audit, audit, collect
from dlnet_cfg.workflows.audit.state import OverlapError
from dlnet_cfg.workflows.scope import USAGE

_METRICS = "prometheus"


def _shard(text: str) -> Shard:
    match = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
    if not match or int(match[1]) >= int(match[2]):
        raise argparse.ArgumentTypeError("write I/N, where I is from 0 to N-1, such as 0/3")
    return Shard(int(match[1]), int(match[2]))


def _age(text: str) -> timedelta:
    with contextlib.suppress(BadValueError, OverflowError):
        if age := timedelta(seconds=parse_duration(text) / SECOND):
            return age
    raise argparse.ArgumentTypeError("write a time such as 30m or 2h")


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_intent(parser)
    options.add_state(parser)
    parser.add_argument(
        "--fail-on", choices=("error", "warning"), help="the least that exits 1; drift always does (default: error)"
    )
    parser.add_argument(
        "--webhook-file",
        type=Path,
        metavar="FILE",
        help=f"holds the URL to call when a finding is new or resolved (default: the URL in ${webhook.VARIABLE})",
    )
    options.add_devices(parser)
    group = parser.add_argument_group("snapshots")
    group.add_argument("--save", type=Path, metavar="DIR", help="only collect, and save a snapshot there")
    group.add_argument("--shard", type=_shard, metavar="I/N", help="with --save: one of N shares, counted from 0")
    group.add_argument("--configs", type=Path, metavar="DIR", help="judge snapshots or saved configs, not live devices")
    group.add_argument("--max-age", type=_age, metavar="TIME", help="an older snapshot is unreachable (default: 1h)")
    output.add_options(parser, (*output.FINDING_FORMATS, "html", _METRICS))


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
