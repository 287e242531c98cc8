"""Each format, read back as its consumer reads it."""

import json
import re
from html.parser import HTMLParser
from urllib.parse import unquote
from xml.etree import ElementTree

import cmarkgfm
from cmarkgfm.cmark import Options

from dlnet_cfg.cli.output import FINDING_FORMATS
from tests.support import cli


def annotations(text):
    """The level, properties and message of each workflow command."""
    commands = (re.fullmatch(r"::(error|warning|notice) (.*?)::(.*)", line) for line in text.splitlines()[:-1])
    return [
        (level, {key: unquote(value) for key, _, value in (p.partition("=") for p in given.split(","))}, unquote(said))
        for level, given, said in (command.groups() for command in commands)
    ]


def sarif_run(text):
    (run,) = json.loads(text)["runs"]
    return run


def outcomes(text):
    """Of each JUnit case, by its name."""
    cases = list(ElementTree.fromstring(text).iter("testcase"))
    found = {case.get("name"): next((each.tag for each in case if each.tag != "system-out"), "pass") for case in cases}
    assert len(found) == len(cases)
    return found


class Page(HTMLParser):
    """HTML's tags and its text. `bare` is the text outside code, where a forge looks for mentions."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self.bare, self._in_code = [], "", "", False
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self._in_code = tag == "code"

    def handle_endtag(self, tag):
        self._in_code = False

    def handle_data(self, data):
        self.text += data
        self.bare += " " if self._in_code else data


def rendered(markdown):
    """By GitHub's own parser, with any HTML let through."""
    options = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES
    extensions = ["table", "autolink", "strikethrough", "tasklist"]
    return Page(cmarkgfm.markdown_to_html_with_extensions(markdown, options, extensions))


def every_format(folder, *arguments):
    """One run's exit code, and its reports by format."""
    paths = {name: folder / f"report.{name}" for name in (*FINDING_FORMATS, "json")}
    done = cli(*arguments, *(f"--output={name}={path}" for name, path in paths.items()))
    return done.code, {name: path.read_text() for name, path in paths.items()}
