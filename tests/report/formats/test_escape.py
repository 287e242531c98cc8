import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dlnet_cfg.report.formats import escape
from tests.report.formats.readers import rendered

PIECES = [
    *"\\`*_[]()<>&#~|!=-+.:$@%^\"' \n\r\t\xa0a1",
    *("``", "```", "~~~", "    ", "<b>", "</details>", "<!--", "&amp;", "[x](y)", "![x](y)", "[^1]", "1. ", "- [ ] "),
    *("@octocat", "#12", "GH-12", ":fire:", "www.example.com", "https://example.com", "a@example.com", "---", " `x` "),
]
hostile = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join)
many = settings(max_examples=150)


def squeezed(text):
    return " ".join(text.split())


def assert_inert(page, *tags):
    assert set(page.tags) <= {"code", *tags}
    assert not re.search(r"@|\$|#\d|GH-\d|:\w+:", page.bare)


@many
@given(hostile)
def test_text_is_read_back_as_it_was_written(value):
    page = rendered(f"above\n{escape.text(value)}\n")
    assert_inert(page, "p")
    assert squeezed(page.text) == squeezed(f"above {value}")


@many
@given(hostile)
def test_prose_loses_only_the_backticks_round_its_code(value):
    page = rendered(escape.prose(value))
    assert_inert(page, "p")
    assert re.sub(r"[`\s]", "", page.text) == re.sub(r"[`\s]", "", value)


def test_prose_sets_what_is_quoted_as_code():
    assert escape.prose("Set `a: *b`, or (`c`) `d` `e`.") == "Set `a: *b`, or (`c`) `d` `e`."


@many
@given(hostile, st.sampled_from([escape.text, escape.code]))
def test_a_cell_stays_in_its_column(value, kind):
    page = rendered(escape.table(["a", "b"], [[kind(value), "end"]]))
    assert_inert(page, "table", "thead", "tbody", "tr", "th", "td")
    assert squeezed(page.text) == squeezed(f"a b {value} end")


@given(hostile)
def test_nothing_ends_a_fence_or_a_fold(value):
    page = rendered(escape.folded(value, escape.fence(value, "diff")) + "\n\nafter")
    assert [tag for tag in page.tags if tag != "code"] == ["details", "summary", "pre", "p"]
    assert_inert(page, *page.tags)
    assert squeezed(page.text) == squeezed(f"{value} {value} after")


@pytest.mark.parametrize("kind", [escape.text, escape.prose, escape.code, escape.fence])
def test_control_characters_and_undecodable_bytes_are_replaced(kind):
    assert "a???b" in kind("a\x1b\u202e\udcffb")
