"""`dlnet-cfg push`."""

import argparse
import shlex

from dlnet_cfg.cli import options
from dlnet_cfg.cli.exits import Exit
from dlnet_cfg.cli.operator import Terminal
from dlnet_cfg.report.style import lines
from dlnet_cfg.rollout.outcome import Ending
from dlnet_cfg.rollout.plan import load_plan, plan_text
from dlnet_cfg.rollout.store import Store
from dlnet_cfg.source.files import save
from dlnet_cfg.workflows.push import Push, Terms


def _course(args: argparse.Namespace) -> str:
    """The options that push a saved plan as it was rehearsed. A plan holds the change, and none of these."""
    times = {f"--{name}": f"{value:g}s" for name in ("soak", "timer") if (value := getattr(args, name)) is not None}
    given = {"--plan": str(args.save_plan), "--allow": ",".join(args.allow), **times, "--check": args.check}
    return shlex.join([*(word for pair in given.items() if pair[1] for word in pair), *["--yes"] * args.yes])


def _rehearse(args: argparse.Namespace, push: Push, terms: Terms, terminal: Terminal) -> Exit:
    plan, obstacles = push.rehearse(Store(args.state), terms)
    said = [f"a push would be refused: {obstacle}. {obstacle.fix}" for obstacle in obstacles]
    if args.save_plan:
        save(args.save_plan, plan_text(plan), 0o600)
        said.append(f"nothing was sent; push it with {_course(args)}")
    else:
        said.append("dry run; nothing was sent")
    data: dict[str, object] = {"result": "planned", "obstacles": list(map(str, obstacles))}
    return terminal.conclude(lambda style: lines(list(map(style, said))), data, Exit.CLEAN)


def _push(args: argparse.Namespace, terminal: Terminal) -> Exit:
    if args.resume:
        options.forbid(args, ("dry_run",), "with --resume")
    if args.plan:
        options.forbid(args, ("limit",), "with --plan, which has its own")
    terms = Terms(args.limit, args.allow, args.soak, args.timer, args.check, args.plan and load_plan(args.plan))
    push = Push(args.intent, options.live(args), terminal)
    if args.dry_run or args.save_plan:
        return _rehearse(args, push, terms, terminal)
    result = (push.resume if args.resume else push.start)(Store(args.state), terms)
    if result is None:
        return terminal.conclude(lambda _: "", {"result": "unchanged"}, Exit.CLEAN)
    return terminal.ended(result, Exit.CLEAN if result.ending is Ending.DONE else Exit.ROLLED_BACK)


def run(args: argparse.Namespace) -> Exit:
    terminal = Terminal(args)
    return terminal.run(lambda: _push(args, terminal))
