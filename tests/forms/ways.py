"""The ways in which people save what a terminal showed."""

import gzip
import json
import re
import textwrap


def each_line(change):
    return lambda text: "".join(f"{change(number, line)}\n" for number, line in enumerate(text.splitlines(), 1))


def paged(mark):
    return each_line(lambda number, line: mark * (number % 7 == 0) + line)


def wrapped(text, width=72):
    parts = (textwrap.wrap(line, width, break_on_hyphens=False) or [""] for line in text.splitlines())
    return "".join(f"{part}\n" for line in parts for part in line)


def conflicted(text):
    first, rest = text.split("\n", 1)
    return f"{first}\n<<<<<<< HEAD\n{rest}=======\n>>>>>>> other\n"


def as_bytes(saved):
    return saved if isinstance(saved, bytes) else saved.encode()


# These keep every line's number.
HARMLESS = {
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "line ends converted twice": lambda text: text.replace("\n", "\r\r\n") + "\x1a",
    "padded": each_line(lambda _, line: line.ljust(120)),
    "web page": lambda text: text.replace(" ", "\xa0").replace("-", "\u2011").replace("\n", "\u200b\n"),
    "quoted": each_line(lambda _, line: f"> {line}".rstrip()),
    "indented": each_line(lambda _, line: f"    {line}"),
    "terminal's stamps": each_line(lambda number, line: f"[2026-03-01 10:00:{number % 60:02}.123] {line}"),
    "job's stamps": each_line(lambda _, line: f"2026-03-01T10:00:00.1234567Z {line}"),
    "cat -n": each_line(lambda number, line: f"{number:6}\t{line}"),
    "pdsh": each_line(lambda _, line: f"node1: {line}"),
    "more": paged("\x1b[7m--More--(45%)\x1b[m\r\x1b[K"),
    "backspaced pager": paged(" --More-- " + "\b" * 10 + " " * 10 + "\b" * 10),
    "less": paged(":\x1b[K\r\x1b[K"),
}

# By the cause that a refusal must name.
REFUSED = {
    "gzip": lambda text: gzip.compress(text.encode()),
    "no byte-order mark": lambda text: text.encode("utf-16-le"),
    "not UTF-8": lambda text: f"# caf\xe9\n{text}".encode("latin-1"),
    "rich text": lambda text: "{\\rtf1\\ansi\n" + text.replace("\n", "\\par\n") + "}",
    "merge conflict": conflicted,
}
WRAPPED_UP = {
    "a diff": lambda text: "--- a/x\n+++ b/x\n@@ -1,9 +1,9 @@\n" + re.sub("(?m)^", " ", text),
    "result in JSON": lambda text: json.dumps({"stdout": [text]}),
    "encoded e-mail": lambda text: f"Content-Transfer-Encoding: quoted-printable\n\n{text}",
    "web page": lambda text: f"<html><body><pre>{text}</pre></body></html>",
}
