"""Where results and progress go."""

import argparse
import contextlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from dlnet_cfg.fabric.finding import Finding, InputError
from dlnet_cfg.report.style import WIDTH, Style, as_json, narrowed
from dlnet_cfg.source.files import UNWRITABLE, unwritable, write_whole

if TYPE_CHECKING:
    from dlnet_cfg.report.model import Report

FORMATS = ("text", "json")
FINDING_FORMATS = ("github", "gitlab", "sarif", "junit", "markdown")

Writers = Mapping[str, Callable[[], str]]


def _destination(formats: Sequence[str], text: str) -> tuple[str, Path]:
    name, _, path = text.partition("=")
    if name not in formats or not path:
        raise argparse.ArgumentTypeError(f"write FORMAT=PATH, where FORMAT is one of {', '.join(formats)}")
    if Path(path).is_dir() or not Path(path).parent.is_dir():
        raise argparse.ArgumentTypeError(f"{path} is not a file in a folder that exists")
    return name, Path(path)


def add_options(parser: argparse.ArgumentParser, formats: Iterable[str] = ()) -> None:
    """Offers text, JSON and `formats`."""
    offered = tuple(dict.fromkeys((*FORMATS, *formats)))
    group = parser.add_argument_group("output")
    group.add_argument("--format", choices=offered, default="text", help="of standard output (default: text)")
    group.add_argument(
        "--output",
        type=partial(_destination, offered),
        action="append",
        default=[],
        metavar="FORMAT=PATH",
        help="also write a report to a file; may be repeated",
    )
    group.add_argument(
        "--color", choices=("auto", "always", "never"), default="auto", help="(default: auto, which is on a terminal)"
    )


def can_draw(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def style_for(args: argparse.Namespace, stream: TextIO) -> Style:
    choice = getattr(args, "color", "auto")
    if choice != "auto":
        return Style(choice == "always")
    forced = os.environ.get("FORCE_COLOR", "") not in ("", "0")
    return Style(not os.environ.get("NO_COLOR") and (forced or can_draw(stream)))


def put(text: str, stream: TextIO) -> None:
    """A reader that has gone away changes neither the work nor its exit code."""
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        with contextlib.suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if stream is sys.stdout and not isinstance(error, BrokenPipeError):
            raise unwritable("the result", error) from None


def _columns(stream: TextIO) -> int:
    """A pipe or a file gets the same text from every window."""
    try:
        return os.get_terminal_size(stream.fileno()).columns or WIDTH
    except OSError:
        return WIDTH


def show(args: argparse.Namespace, text: Callable[[Style], str], stream: TextIO) -> None:
    """Writes text in the stream's colours and width."""
    with narrowed(_columns(stream)):
        put(text(style_for(args, stream)), stream)


def say(text: str) -> None:
    put(f"{text}\n", sys.stderr)


def asked_for(args: argparse.Namespace) -> set[str]:
    return {getattr(args, "format", "text"), *(name for name, _ in getattr(args, "output", ()))}


def _rendered(name: str, report: Callable[[], "Report"]) -> str:
    return str(import_module(f"dlnet_cfg.report.formats.{name}").render(report()))


def _append_summary(path: Path, report: Callable[[], "Report"] | None, own: Writers) -> None:
    from dlnet_cfg.report.formats import github

    with path.open("a", encoding="utf-8") as file:
        if "markdown" in own:
            file.write(f"\n{own['markdown']()}")
        elif report:
            file.write(f"\n{github.step_summary(report(), taken=file.tell())}")


def emit(
    args: argparse.Namespace,
    text: Callable[[Style], str],
    data: Callable[[], dict[str, object]],
    *,
    report: Callable[[], "Report"] | None = None,
    own: Writers | None = None,
    text_to: TextIO | None = None,
    preamble: str = "",
) -> None:
    """Writes one result in every format that was asked for.

    FINDING_FORMATS come from `report`, and `own` adds or replaces formats. The preamble is text that only files
    still lack. A destination that fails costs no other its report.
    """
    report = report and cache(report)
    own = {name: cache(writer) for name, writer in (own or {}).items()}
    writers: Writers = {
        "text": lambda: preamble + text(Style()),
        "json": lambda: as_json(data()),
        **({name: partial(_rendered, name, report) for name in FINDING_FORMATS} if report else {}),
        **own,
    }
    failures: list[Finding] = []

    @contextlib.contextmanager
    def writing(path: object) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            failures.extend(unwritable(path, error).findings)
        except InputError as error:
            failures.extend(error.findings)

    with writing("the result"):
        if (chosen := getattr(args, "format", "text")) == "text":
            show(args, text, text_to or sys.stdout)
        else:
            put(writers[chosen](), sys.stdout)
    for name, path in getattr(args, "output", ()):
        with writing(path):
            write_whole(path, writers[name]().encode(errors="backslashreplace"))
    if "github" in asked_for(args) and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
        with writing(summary):
            _append_summary(Path(summary), report, own)
    if failures:
        args.output, args.format = [], "text"  # the complaint must not fail the same way, or follow the document
        raise InputError(failures)


def emit_refusal(args: argparse.Namespace, found: Sequence[Finding]) -> None:
    """Says why a command did not run, in every format that can say it, so that no older report is left standing."""
    from dlnet_cfg.report import findings

    ending = f"{findings.tally(found)}; {args.command} did not run"

    def report() -> "Report":
        from dlnet_cfg.report.model import Report

        subject = getattr(args, "intent", None) or getattr(args, "configs", None)
        return Report(args.command, ending, found, file=subject and str(subject), ran=False)

    def page() -> str:
        from dlnet_cfg.report import html

        return html.page(report(), None)

    writable = (*FORMATS, *FINDING_FORMATS, "html")
    if getattr(args, "format", "text") not in writable:
        args.format = "text"
    args.output = [(name, path) for name, path in getattr(args, "output", ()) if name in writable]
    is_result = args.command == "lint" and not any(finding.rule == UNWRITABLE for finding in found)
    emit(
        args,
        lambda style: f"{findings.listing(found, style)}{ending}\n",
        lambda: findings.data(found),
        report=report,
        own={"html": page},
        text_to=sys.stdout if is_result else sys.stderr,
    )
