"""What ten times the input costs, start-up aside. Arguments choose cases."""

import sys
import tempfile
from functools import partial
from pathlib import Path

from tests.benchmarks.forked import forked, warm_up
from tests.limits.files import HEAD, lint, put, repeated
from tests.support import BASE, cli

MOST_RATIO = 16
LEAST_SECONDS = 0.02  # below this, a time is mostly noise
POLICY = BASE.read_text().partition("requirements:")[0]
FORMATS = ("text", "json", "github", "gitlab", "sarif", "junit", "markdown", "html")
MODELS = {"eos": "Ethernet%d", "nxos": "Ethernet1/%d", "junos": "et-0/0/%d", "sonic": "Ethernet%d", "cumulus": "swp%d"}
TIERS = {"leaf": "s", "spine": "spine", "superspine": "core"}
FAULT = "- {match: {%s}, policy: {classes: {roce: {pfc: false}}}}\n"


def leaves(count, ports=4):
    switches = f"switches:\n  s[1-{count}]: {{role: leaf, platform: eos, model: 7060DX5-64S}}\n"
    hosts = f"hosts:\n  h[1-{count * ports}]: {{nic: connectx-7, rails: eth0}}\n"
    ends = f"a: 's[1-{count}]:Ethernet[1-{ports}]/1', b: 'h[1-{count * ports}]:eth0'"
    return f"{POLICY}{switches}{hosts}links:\n- {{{ends}, speed: 400G, length: 3m}}\n"


def links(count):
    return lint(
        leaves(count, 1).partition("links:")[0] + "links:\n" + repeated("- {a: 's#:Et1/1', b: 'h#:eth0'}\n", count)
    )


def devices(count):
    entries = repeated("  s#: {role: leaf, platform: eos}\n", count)
    return lint(f"{POLICY}switches:\n{entries}links: [{{a: 's[1-{count}]:Ethernet1'}}]\n")


def overrides(match, count, shared=0):
    everywhere = "- {match: {role: leaf}, policy: {mtu: 9000}}\n" * shared
    return lint(
        f"{leaves(count)}overrides:\n{everywhere}" + repeated(f"- {{match: {match}, policy: {{mtu: 9100}}}}\n", count)
    )


def waivers(covered, count):
    entries = repeated(f"- {{rule: pfc-watchdog-missing, reason: r, {covered}}}\n", count)
    return lint(
        f"{leaves(count)}overrides: [{{match: {{role: leaf}}, policy: {{watchdog: off}}}}]\nwaivers:\n{entries}"
    )


def classes(count):
    entries = repeated("c#: {dscp: #, priority: 0}", count, ", ").replace(": 26,", ": 62,").replace(": 48,", ": 63,")
    return lint(f"{leaves(1)}overrides: [{{match: {{role: leaf}}, policy: {{classes: {{{entries}}}}}}}]\n")


def includes(count):
    files = {
        f"{at}.yaml": f"switches: {{s{at}: {{role: leaf, platform: eos}}}}\nlinks: [{{a: 's{at}:Et1'}}]"
        for at in range(1, count + 1)
    }
    return lint(f"{POLICY}include: [{repeated('#.yaml', count, ', ')}]\n", files)


def rows(count):
    cables = "A Device,A Port,Z Device,Z Port\n" + repeated("s#,Ethernet1/1,h#,eth0\n", count)
    return lint(leaves(count, 1).partition("links:")[0] + "links: [{file: cables.csv}]\n", {"cables.csv": cables})


def clos(count):
    """That many leaves, under spines and superspines."""
    tiers = "".join(
        f"  {tier}: {{platform: eos, model: 7060DX5-64S, names: '{name}{{n}}', length: 3m}}\n"
        for tier, name in TIERS.items()
    )
    hosts = f"{{names: 'h[1-{4 * count}]', nic: connectx-7, rails: 'eth[0-7]'}}"
    return f"{POLICY}topology:\n  speed: 400G\n  hosts: {hosts}\n{tiers}"


def findings(form, count):
    write = lint(f"{leaves(count, 2)}overrides:\n{repeated(FAULT % 'devices: s#', count)}")
    return lambda folder: [*write(folder), "--format", form]


def faults(port, count):
    return lint(f"{clos(count)}overrides:\n" + repeated(FAULT % f"ports: 's#:{port}'", count))


def mistakes(count):
    return lint(HEAD + "switches:\n" + repeated("  s#: {role: leaf, platfrom: eos}\n", count))


def compiled(folder, text):
    done = cli("compile", put(folder / "intent.yaml", text), "--out", folder / "out")
    assert done.code == 0, done.said
    return folder / "out/switches"


def config(platform, count):
    """One switch's config, with that many ports."""

    def write(folder):
        policy = POLICY.replace("priority: 6", "priority: 7")
        policy = policy.replace("min: 256KiB, max: 2MiB", "min: 55%, max: 90%") if platform == "junos" else policy
        port = MODELS[platform].replace("%d", f"[1-{count}]")
        text = f"{policy}switches: {{s: {{role: leaf, platform: {platform}}}}}\n"
        text += f"links: [{{a: 's:{port}', speed: 400G, length: 3m}}]\n"
        return ["show", next(compiled(folder, text).iterdir()), "--platform", platform]

    return write


def backups(command, count, cabled=False):
    def write(folder):
        arguments = [command, "--configs", compiled(folder, clos(count))]
        if cabled:
            cli("export", "cabling", folder / "intent.yaml", "--out", folder / "cables.csv")
            arguments += ["--cabling", folder / "cables.csv"]
        return arguments

    return write


# Each with its smaller size, and the exit code that shows it to have done its work.
CASES = {
    "links one by one": (links, 100, 0),
    "devices one by one": (devices, 500, 0),
    "overrides by device": (partial(overrides, "{devices: s#}"), 100, 0),
    "overrides by port": (partial(overrides, "{ports: 's#:Et1/1'}"), 100, 0),
    "overrides by wildcard": (partial(overrides, "{devices: '*s#'}"), 100, 0),
    "overrides under overrides of all": (lambda count: overrides("{devices: s#}", count, count), 100, 0),
    "waivers by device": (partial(waivers, "devices: s#"), 100, 0),
    "waivers by port": (partial(waivers, "ports: 's#:Et[1-4]/1'"), 100, 0),
    "waivers by wildcard": (partial(waivers, "devices: '*s#'"), 100, 0),
    "classes": (classes, 6, 0),
    "includes": (includes, 99, 0),
    "sheet rows": (rows, 500, 0),
    **{f"findings as {form}": (partial(findings, form), 50, 1) for form in FORMATS},
    "faults on hosts' links": (partial(faults, "Et1/1"), 16, 1),
    "faults on uplinks": (partial(faults, "Et64/1"), 16, 1),
    "unknown keys": (mistakes, 99, 2),
    **{f"ports in a config of {platform}": (partial(config, platform), 50, 0) for platform in MODELS},
    "configs to lint": (partial(backups, "lint"), 4, 0),
    "configs to import with a sheet": (partial(backups, "import", cabled=True), 4, 0),
}


def seconds(write, code):
    with tempfile.TemporaryDirectory() as folder:
        arguments = forked(lambda: write(Path(folder))).result
        done, taken, _ = forked(lambda: cli(*arguments))
    assert done is not None, "it crashed, or was stopped"
    assert done.code == code, done.said[:500]
    return taken


def main(words):
    warm_up()
    worst = 0
    for name, (make, size, code) in CASES.items():
        if not words or any(word in name for word in words):
            small, large = (seconds(make(count), code) for count in (size, 10 * size))
            ratio = large / max(small, LEAST_SECONDS)
            worst = max(worst, ratio)
            print(f"{name:36} {size:5,}: {small:5.2f} s {10 * size:7,}: {large:5.2f} s {ratio:5.1f} times", flush=True)
    print(f"the worst ratio is {worst:.1f}, and {MOST_RATIO} is allowed")
    return worst > MOST_RATIO


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
