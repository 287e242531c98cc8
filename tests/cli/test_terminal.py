"""Pipes, colour, locales and window sizes. Every command writes through the same few functions."""

import contextlib
import os
import pty
import re
import subprocess
import termios

import pytest

from tests.support import BASE, COMMAND, ROOT, cli, intent

NO_PFC = "overrides:\n  - match: {devices: leaf2, ports: Ethernet33/1}\n    policy: {classes: {roce: {pfc: false}}}"
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}


@pytest.fixture
def faulty(tmp_path):
    return intent(tmp_path, f"{NO_PFC}  # Zürich → Genève")


def on_terminal(*arguments, columns=200, **variables):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    environment = os.environ | {"TERM": "xterm"} | variables
    with subprocess.Popen([*COMMAND, *arguments], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):  # how Linux says that the other end has closed
            while block := os.read(ours, 65536):
                shown += block
    os.close(ours)
    return shown.decode().replace("\r\n", "\n")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("typed", "code"),
    [
        ("--help", 0),
        ("--version", 0),
        ("lab up --help", 0),
        ("lnit", 2),
        ("init", 0),
        ("schema", 0),
        ("explain", 0),
        ("completion bash", 0),
        ("runs --state {folder}", 0),
        ("rollback --state {folder}", 0),
        ("lint {faulty}", 1),
        ("trace {faulty} gpu1:eth0 gpu3:eth1", 1),
        ("compile {base} --out {folder}/out", 0),
        ("show {base}", 0),
        ("export cabling {base}", 0),
        ("export avd {base}", 0),
        ("import --configs {configs}", 0),
        ("diff {base} --configs {configs}", 3),
    ],
)
def test_a_closed_pipe_keeps_the_exit_code(faulty, typed, code):
    words = typed.format(base=BASE, faulty=faulty, folder=faulty.parent, configs=ROOT / "golden/8-gpus/switches")
    reader, writer = os.pipe()
    os.close(reader)
    # A traceback would exit 1, and a failed flush 120; only the first could pass for a finding.
    errors = subprocess.PIPE if code == 1 else writer
    done = subprocess.run([*COMMAND, *words.split()], stdout=writer, stderr=errors)
    os.close(writer)
    assert (done.returncode, done.stderr or b"") == (code, b"")


@pytest.mark.parametrize(("redirection", "code", "said"), [("<&- >&-", 0, ""), (">/dev/full", 2, "cannot write")])
def test_help_with_nowhere_to_go(redirection, code, said):
    done = subprocess.run(["sh", "-c", f'"$@" --help {redirection}', "sh", *COMMAND], capture_output=True, text=True)
    assert done.returncode == code
    assert said in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("variables", "option", "coloured"),
    [
        ({}, "auto", False),
        ({"FORCE_COLOR": "1"}, "auto", True),
        ({"FORCE_COLOR": "0"}, "auto", False),
        ({"FORCE_COLOR": "1", "NO_COLOR": "1"}, "auto", False),
        ({"FORCE_COLOR": "1"}, "never", False),
        ({"NO_COLOR": "1"}, "always", True),
    ],
)
def test_colour_in_a_pipe(monkeypatch, variables, option, coloured):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert ("\x1b[" in cli("explain", "pfc-missing-on-hop", "--color", option).out) == coloured


@pytest.mark.slow
@pytest.mark.parametrize(
    ("variables", "coloured"),
    [({}, True), ({"NO_COLOR": ""}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)],
)
def test_colour_on_a_terminal(variables, coloured):
    assert ("\x1b[" in on_terminal("explain", "pfc-missing-on-hop", **variables)) == coloured


@pytest.mark.slow
def test_paragraphs_fit_a_narrow_terminal_and_files_do_not_change(faulty):
    report = faulty.with_name("report.txt")
    shown = on_terminal("lint", faulty, "--output", f"text={report}", columns=60, NO_COLOR="1")
    paragraphs = [row for row in shown.splitlines() if re.match(" +=|not checked", row)]
    assert 40 < max(map(len, paragraphs)) <= 60
    assert report.read_text() == cli("lint", faulty).out != shown
    assert shown.split() == report.read_text().split()


@pytest.mark.slow
def test_an_ascii_locale_gets_escapes_on_a_terminal_and_utf8_in_a_file(faulty):
    assert "Z\\xfcrich \\u2192" in on_terminal("lint", faulty, **ASCII_LOCALE)
    done = subprocess.run([*COMMAND, "lint", faulty], capture_output=True, env=os.environ | ASCII_LOCALE)
    assert (done.returncode, done.stdout.decode()) == (1, cli("lint", faulty).out)
