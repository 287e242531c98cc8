"""The CPU time and peak memory of `--help`, `lint`, `compile` and `review`, and pyavd's time for the same QoS."""

import compileall
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.cli.support import PARSERS
from tests.support import BASE, COMMAND, ROOT, TUNING
from tests.workflows.review.support import Repository

REPEATS = 3
FAULTS = """
overrides:
  - {match: {devices: leaf0007, ports: Ethernet3/1}, policy: {classes: {roce: {pfc: false}}}}
  - {match: {devices: spine0900, ports: Ethernet40/5}, policy: {mtu: 1500}}
  - {match: {devices: superspine0100}, policy: {classes: {roce: {ecn: off}}}}
"""
SWITCHES, PORTS = 384, 64
PYAVD = f"""
import pyavd
ecn = {{"threshold": {{"units": "kbytes", "min": 256, "max": 2048, "max_probability": 10}}}}
queues = [{{"id": queue, "priority": "no priority" if queue < 4 else "priority strict"}} for queue in range(8)]
queues[0]["bandwidth_percent"] = 10
queues[3] |= {{"bandwidth_percent": 90, "random_detect": {{"ecn": ecn}}}}
pfc = {{"enabled": True, "priorities": [{{"priority": 3, "no_drop": True}}]}}
rest = " ".join(str(dscp) for dscp in range(64) if dscp not in (26, 48))
for switch in range({SWITCHES}):
    config = {{
        "hostname": f"switch{{switch}}",
        "qos_profiles": [{{"name": "ROCE", "trust": "dscp", "priority_flow_control": pfc, "uc_tx_queues": queues}}],
        "ethernet_interfaces": [
            {{"name": f"Ethernet{{port + 1}}/1", "mtu": 9000, "service_profile": "ROCE"}} for port in range({PORTS})
        ],
        "qos": {{"map": {{"dscp": [rest + " to traffic-class 0", "26 to traffic-class 3", "48 to traffic-class 6"]}}}},
        "priority_flow_control": {{"watchdog": {{"action": "drop", "timeout": "0.2", "recovery_time": "0.4"}}}},
    }}
    assert pyavd.validate_structured_config(config).validated_data
    assert "no-drop" in pyavd.get_device_config(config)
"""


def switches_alone():
    """What pyavd is given: the switches and their ports, with no hosts and no cabling."""
    text = BASE.read_text().partition("requirements:")[0]
    text += f"switches:\n  leaf[1-{SWITCHES}]: {{role: leaf, platform: eos, model: 7060DX5-64S}}\n"
    return text + f'links:\n  - {{a: "leaf[1-{SWITCHES}]:Ethernet[1-{PORTS}]/1", speed: 400G, length: 3m}}\n'


def four_fabrics():
    """384 switches with all 64 ports cabled: four planes of 64 leaves and 32 spines, under 2,048 hosts."""
    text = BASE.read_text().partition("requirements:")[0] + "requirements: {rail_local: true}\nswitches:\n"
    text += "  spine[1-128]: {role: spine, platform: eos, model: 7060DX5-64S}\n"
    text += "  leaf[1-256]: {role: leaf, platform: eos, model: 7060DX5-64S}\n"
    text += "hosts:\n  gpu[1-2048]: {nic: connectx-7, rails: [eth0, eth1, eth2, eth3]}\nlinks:\n"
    for leaf in range(256):
        rail, place = divmod(leaf, 64)
        hosts = f"gpu[{place * 32 + 1}-{place * 32 + 32}]:eth{rail}"
        spines = f"spine[{rail * 32 + 1}-{rail * 32 + 32}]:Ethernet{place + 1}/1"
        for ports, far in (("1-32", hosts), ("33-64", spines)):
            text += f'  - {{a: "leaf{leaf + 1}:Ethernet[{ports}]/1", b: "{far}", speed: 400G, length: 3m}}\n'
    return text


def measure(command, expected=0):
    """Seconds of CPU and MiB, with the report written to a file."""
    with tempfile.TemporaryFile() as report:
        process = subprocess.Popen([str(word) for word in command], stdout=report)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != expected:
        sys.exit(f"{command} exited {process.returncode}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def median(run):
    return sorted(run() for _ in range(REPEATS))[REPEATS // 2]


def compiled(intent):
    with tempfile.TemporaryDirectory() as folder:
        return measure([*COMMAND, "compile", intent, "--out", Path(folder, "out")])


def reviewed(gpus):
    """A tuning of every switch, as a comment. The time includes git's."""
    with tempfile.TemporaryDirectory() as folder:
        repository = Repository(Path(folder), base=ROOT / f"intent/{gpus}-gpus.yaml").commit().want(TUNING)
        return measure([*COMMAND, "review", repository.intent, "--base", "main", "--format", "markdown"])


def report(job, figures, most_seconds, most_mib=float("inf")):
    seconds, mib = figures
    print(f"{job}: {seconds:.2f} s (target {most_seconds:.3g}), {mib:.0f} MiB", flush=True)
    return seconds <= most_seconds and mib <= most_mib


def main():
    compileall.compile_dir(ROOT / "dlnet_cfg", quiet=1)  # as an installed package is
    helps = {name: median(lambda name=name: measure([*COMMAND, *name.split(), "--help"])) for name in PARSERS}
    slowest = max(helps, key=helps.get)
    met = [report("--help", helps[""], 0.3), report(f"{slowest} --help, the slowest", helps[slowest], 0.3)]
    for gpus, *targets in ((1024, 1), (16384, 3), (131072, 20, 400)):
        figures = median(lambda gpus=gpus: compiled(ROOT / f"intent/{gpus}-gpus.yaml"))
        met.append(report(f"lint and compile, {gpus:,} GPUs", figures, *targets))
    met.append(report("review, 1,024 GPUs", median(lambda: reviewed(1024)), 3))
    with tempfile.TemporaryDirectory() as folder:
        faulty, like, cabled = (Path(folder, f"{name}.yaml") for name in ("faulty", "like", "cabled"))
        faulty.write_text((ROOT / "intent/131072-gpus.yaml").read_text() + FAULTS)
        like.write_text(switches_alone())
        cabled.write_text(four_fabrics())
        figures = median(lambda: measure([*COMMAND, "lint", faulty], 1))
        met.append(report("lint, 131,072 GPUs, three faults", figures, 8))
        ours, (whole, _) = median(lambda: compiled(like)), median(lambda: compiled(cabled))
        theirs, _ = measure([sys.executable, "-c", PYAVD])
    met.append(report(f"lint and compile, {SWITCHES} switches", ours, theirs / 50))
    print(f"pyavd, the same QoS: {theirs:.1f} s, which is {theirs / ours[0]:.0f} times as long")
    print(f"ours with their cabling and 2,048 hosts too: {whole:.2f} s, against which it is {theirs / whole:.0f} times")
    print("within the targets" if all(met) else "OUTSIDE the targets")
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
