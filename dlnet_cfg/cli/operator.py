"""The terminal's side of a push or a rollback: the plan, the question, progress, signals and the ending."""

import argparse
import contextlib
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial

from dlnet_cfg.cli import output
from dlnet_cfg.cli.exits import Exit
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.report import findings, outcome, plan
from dlnet_cfg.report.style import Style, printable
from dlnet_cfg.rollout.context import Progress
from dlnet_cfg.rollout.outcome import Outcome, PushRefusedError, UnreadError
from dlnet_cfg.workflows.push import Proposal

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextlib.contextmanager
def _handling(handler: Callable[..., None]) -> Iterator[None]:
    # A signal that is ignored, as under nohup, stays so. A shell ignores SIGINT in every background job, unasked.
    caught = [number for number in _SIGNALS if number is signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN]
    previous = {number: signal.signal(number, handler) for number in caught}
    try:
        yield
    finally:
        for number, old in previous.items():
            signal.signal(number, old)


class Terminal:
    def __init__(self, args: argparse.Namespace) -> None:
        self._args = args
        self._proposal: Proposal | None = None
        self._started = time.monotonic()
        self._line: Callable[[str], None] = output.say
        self._status: Callable[[str], None] | None = None
        self._stop: threading.Event | None = None

    def review(self, proposal: Proposal) -> None:
        self._proposal = proposal
        if self._args.format == "text":
            output.show(self._args, partial(plan.text, proposal), sys.stdout)

    def agree(self, question: str) -> None:
        if self._args.yes:
            return
        if not sys.stdin.isatty():
            raise PushRefusedError("there is no terminal to ask on", fix="Give --yes.")
        if self._proposal and not (self._args.format == "text" and sys.stdout.isatty()):
            output.show(self._args, partial(plan.text, self._proposal), sys.stderr)
        output.put(f"{printable(question)} [y/N] ", sys.stderr)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise PushRefusedError("the answer was not yes")

    def notify(self, progress: Progress) -> None:
        text = printable(progress.text)
        if progress.milestone:
            minutes, seconds = divmod(int(time.monotonic() - self._started), 60)
            self._line(f"[{minutes:02}:{seconds:02}] {text}")
        elif self._status:
            self._status(f"{text} {progress.done}/{progress.total}" if progress.total else text)

    @contextlib.contextmanager
    def _live_status(self) -> Iterator[None]:
        from rich.console import Console
        from rich.text import Text

        console = Console(stderr=True, no_color=not output.style_for(self._args, sys.stderr).colour)
        status = console.status("", spinner="dots" if console.encoding.startswith("utf") else "line")

        def shielded(show: Callable[[Text], object]) -> Callable[[str], None]:
            def call(text: str) -> None:
                # A terminal that has hung up must not stop the rollback that its SIGHUP began.
                with contextlib.suppress(OSError):
                    show(Text(text))

            return call

        self._line, self._status = shielded(console.print), shielded(status.update)
        status.start()
        try:
            yield
        finally:
            self._line, self._status = output.say, None
            with contextlib.suppress(OSError):
                status.stop()

    @contextlib.contextmanager
    def watching(self) -> Iterator[threading.Event]:
        self._started, self._stop = time.monotonic(), threading.Event()
        with self._live_status() if output.can_draw(sys.stderr) else contextlib.nullcontext():
            yield self._stop

    def _interrupt(self, *_: object) -> None:
        """Once devices are written to, a signal only asks for the way back, which is then gone to its end."""
        if self._stop is None:
            raise KeyboardInterrupt
        # The handler may have broken into the very thread that holds the event's lock.
        threading.Thread(target=self._halt, args=(self._stop,)).start()

    def _halt(self, stop: threading.Event) -> None:
        stop.set()
        self.notify(Progress("interrupted; carrying on until every device is verified", milestone=True))

    def conclude(self, text: Callable[[Style], str], data: dict[str, object], code: Exit) -> Exit:
        """Standard output has had the plan already; files and JSON get the whole."""
        proposal = self._proposal
        if proposal:
            data = {**data, "plan": plan.data(proposal), **findings.data(proposal.warnings)}
        try:
            output.emit(self._args, text, lambda: data, preamble=plan.text(proposal, Style()) if proposal else "")
        except InputError as error:
            # What became of the fabric matters more than a report, and keeps its exit code.
            output.say(f"error: {error}")
            return code or Exit.USAGE
        return code

    def run(self, job: Callable[[], Exit]) -> Exit:
        try:
            with _handling(self._interrupt):
                return job()
        except PushRefusedError as error:
            refusal = error
        except KeyboardInterrupt:
            refusal = PushRefusedError("it was interrupted")
        code = Exit.UNREAD if isinstance(refusal, UnreadError) else Exit.FOUND
        return self.conclude(lambda style: outcome.refusal_text(refusal, style), outcome.refusal_data(refusal), code)

    def ended(self, result: Outcome, code: Exit) -> Exit:
        code = Exit.NEEDS_PERSON if result.attention else code
        return self.conclude(lambda style: outcome.text(result, style), outcome.data(result), code)
