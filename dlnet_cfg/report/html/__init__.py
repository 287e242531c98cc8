"""A report as one page that needs no network.

The findings, the ramps and what was not checked are plain HTML. The script draws the fabric, filters and selects.
"""

import base64
import hashlib
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.names import summary
from dlnet_cfg.report.html import wording
from dlnet_cfg.report.html.chart import chart
from dlnet_cfg.report.html.payload import payload
from dlnet_cfg.report.html.ramps import ramps
from dlnet_cfg.report.model import Report
from dlnet_cfg.report.style import printable

_STYLES = ("page.css", "drawings.css")
_SCRIPTS = ("dom.js", "model.js", "layout.js", "links.js", "drawing.js", "panels.js", "page.js")
_NO_FABRIC = Fabric("", {}, (), (), ())


def _assets(names: tuple[str, ...]) -> Markup:
    return Markup("\n".join((files(__name__) / "assets" / name).read_text("ascii") for name in names))


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _policy(style: str, script: str) -> str:
    """Only our own style and script apply, nothing is fetched, and the script cannot turn text into markup."""
    return (
        f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )


def _shown(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__name__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters.update(counted=units.count, summary=summary, chart=chart)
    environment.filters.update(excerpt=wording.excerpt, quoted=wording.quoted, where=wording.where)
    return environment


def page(report: Report, fabric: Fabric | None) -> str:
    """The fabric is the one that was judged: an intent's, or what its devices hold. With none, nothing is drawn."""
    fabric = fabric or _NO_FABRIC
    style, script = _assets(_STYLES), _assets(_SCRIPTS)
    drawn, undrawn = ramps(fabric)
    template = _environment().get_template("page.html")
    text = template.render(
        report=report,
        has_fabric=bool(fabric.devices),
        census=wording.census(fabric),
        failures=wording.failures(report, fabric),
        gaps=wording.gaps(report),
        passed=wording.passed(report),
        ramps=drawn,
        undrawn=undrawn,
        payload=payload(report, fabric, drawn),
        policy=_policy(style, script),
        style=style,
        script=script,
    )
    # As ASCII, it survives whatever encoding standard output has.
    return text.encode("ascii", "xmlcharrefreplace").decode()
