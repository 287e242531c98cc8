"""The comment on a pull request."""

import re

import cmarkgfm
import pytest

from tests.support import ROOT
from tests.workflows.review.support import NO_PFC, Repository

OUR_TAGS = {"h2", "h3", "p", "strong", "ul", "li", "code", "pre", "details", "summary"}


def rendered(markdown):
    return cmarkgfm.github_flavored_markdown_to_html(markdown, cmarkgfm.Options.CMARK_OPT_UNSAFE)


def test_names_and_reasons_stay_text(repo):
    reason = '=1+1 <img src=x> </details> **b** [a](b) | 100% \\"q\\" @team\\n# heading\\n```'
    waiver = f'waivers: [{{rule: pfc-missing-on-hop, reason: "{reason}"}}]'
    repo.git("branch", "<b>`x`")
    repo.want(f'name: "a _pod_ :smile:"\n{NO_PFC.format("Ethernet1/1")}\n{waiver}')
    done = repo.review("--format", "markdown", base="<b>`x`")
    page = rendered(done.out)
    assert done.code == 0, done.said
    assert set(re.findall(r"<(\w+)", page)) <= OUR_TAGS
    assert page.count("<details>") == page.count("</details>")
    assert "a _pod_ <code>:smile:</code></h2>" in page
    assert "=1+1 &lt;img src=x&gt; &lt;/details&gt; **b** [a](b) | 100% &quot;q&quot; <code>@team</code> # head" in page


@pytest.mark.slow
def test_a_thousand_findings_fit_in_a_comment(tmp_path):
    repo = Repository(tmp_path, base=ROOT / "intent/1024-gpus.yaml").commit()
    ports = [f"leaf{leaf:02}:Ethernet{port}/1" for leaf in range(1, 33) for port in range(1, 33)]
    entries = (
        f"\n  - {{match: {{ports: '{port}'}}, policy: {{mtu: {1000 + n % 400}}}}}" for n, port in enumerate(ports)
    )
    done = repo.want("overrides:" + "".join(entries)).review("--format", "markdown")
    assert done.code == 1
    assert 50_000 < len(done.out) < 65_536
    page = rendered(done.out)
    assert page.count("<details>") == page.count("</details>")
    for title in ("Changes", "New findings", "Push", "Configuration"):
        assert f"<h3>{title}</h3>" in page
    left_out, total = re.search(r"New findings.*?([\d,]+) of ([\d,]+) left out", done.out, re.S).groups()
    assert int(total.replace(",", "")) >= len(ports)
    shown = len(re.findall(r"^- \*\*(?:error|warning|info)\*\*", done.out, re.M))
    assert shown == done.out.count("  - fix: ") == int(total.replace(",", "")) - int(left_out.replace(",", ""))
