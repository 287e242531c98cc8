"""Round trip, convergence, undo and ownership, against the lab's hosts."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dlnet_cfg.fabric import keys
from dlnet_cfg.platforms.bnxt import PLATFORM
from tests.platforms.bnxt.hosts import STACKS, Wish, bench
from tests.platforms.linux import tuning

EFFORTS = [2, pytest.param(12, marks=pytest.mark.slow)]
EDITS = (
    *tuning.EDITS,
    "dcb ets set dev eth0 tc-tsa all:strict 0:ets 1:ets 2:ets tc-bw all:0 0:30 1:60 2:10",
    "dcb ets set dev eth0 prio-tc 2:2",
    "dcb pfc set dev eth0 prio-pfc all:off",
    "dcb app add dev eth0 dscp-prio 61:7",
    "dcb app add dev eth0 dscp-prio 62:0",
    "dcb app add dev eth0 dgram-port-prio 4791:6",
    "dcb app add dev eth0 stream-port-prio 3260:4",
    "dcb app flush dev eth0",
    "ethtool -A eth0 rx on",
    "ip link set dev eth0 mtu 9400",
)


@st.composite
def policies(draw):
    roce, cnp, store, other = draw(st.permutations([0, 3, 4, 6, 7]))[:4]
    share = draw(st.sampled_from([None, 50, 70, 100]))
    classes = {
        "roce": {
            "dscp": draw(st.sampled_from([24, 26])),
            "priority": roce,
            "pfc": draw(st.booleans()),
            "share": share and f"{share}%",
        },
        "cnp": {"dscp": draw(st.sampled_from([48, [46, 48], [48, 46]])), "priority": cnp},
        "other": {"priority": other, "share": None},
    }
    if draw(st.booleans()):
        classes["store"] = {"role": "storage", "dscp": [10, 12], "priority": store}
    raw = draw(st.dictionaries(st.sampled_from(["g", "rtt", "init_cr"]), st.integers(10, 99), max_size=2))
    dcqcn = {"enabled": draw(st.sampled_from([True, False, "keep"])), "raw": {"bnxt": raw}}
    mtu = draw(st.sampled_from([4200, 9000, "keep"]))
    return {"mtu": mtu, "classes": classes, "dcqcn": dcqcn, "host": draw(tuning.policies())}


def holding(law, stack, examples, folder):
    """From the factory state, Broadcom's defaults or an earlier push, and from hand edits to each."""

    @settings(max_examples=examples)
    @given(
        st.sampled_from(["factory", "rebooted"]) | policies(), st.sets(st.sampled_from(EDITS)), policies(), st.data()
    )
    def attempt(start, edits, policy, data):
        with bench(folder, stack, ("eth0", "eth9")) as host:
            if start == "rebooted":
                host.lab.reboot()
            elif start != "factory":
                host.push(host.wish(start))
            host.lab.execute("\n".join(f"{edit} 2>/dev/null || true" for edit in sorted(edits)[:3]))
            for key in host.read().settings["eth0"].unknown.keys() & set(keys.DSCP):  # it has two entries
                host.lab.execute(f"dcb app replace dev eth0 dscp-prio {key.removeprefix('dscp.')}:1")
            law(host, host.wish(policy), data)

    attempt()


def others(host):
    return [line for line in host.lab.show().splitlines() if line.startswith(("eth9", "eno", "eth0 stream"))]


def converges_and_undoes(host, wish, data):
    start, before, foreign = host.read(), host.state(), others(host)
    change = host.plan(wish, start)

    host.run(*change.commands[: data.draw(st.integers(0, len(change.commands)))], *change.inverse)
    assert host.state() == before

    host.run(*change.commands)
    after = host.read()
    assert not host.drift(wish, after)
    assert after.settings == change.after.settings
    assert foreign == others(host) != []

    running = host.lab.show()
    host.run(*change.save)
    assert host.lab.show() == running
    again = host.plan(wish)
    assert (again.commands, again.save) == ((), ())

    host.run(*change.inverse, *change.unsave)
    assert host.state() == before
    assert host.read().digest == start.digest


def script_gives_what_we_meant(host, wish, data):
    predicted, foreign = host.plan(wish).after, others(host)

    first = host.apply(wish)
    assert (first.status, first.stderr) == (0, "")
    after = host.read()
    assert not host.drift(wish, after)
    assert after.settings == predicted.settings
    assert others(host) == foreign

    writes, bounces = host.lab.writes, host.lab.bounces
    assert tuple(host.apply(wish)) == (0, "", "")
    assert (host.lab.writes, host.lab.bounces) == (writes, bounces)


@pytest.mark.parametrize("examples", EFFORTS)
@pytest.mark.parametrize("stack", STACKS)
def test_a_change_converges_keeps_to_itself_and_is_undone_from_any_point(stack, examples, tmp_path):
    holding(converges_and_undoes, stack, examples, tmp_path)


@pytest.mark.parametrize("examples", EFFORTS)
@pytest.mark.parametrize("stack", STACKS)
def test_the_compiled_script_does_what_a_change_does_and_only_once(stack, examples, tmp_path):
    holding(script_gives_what_we_meant, stack, examples, tmp_path)


def test_fitting_twice_changes_nothing(tmp_path):
    @settings(max_examples=20)
    @given(policies())
    def attempt(policy):
        wish = Wish(tmp_path, policy)
        again = PLATFORM.fit(wish.device.hardware, wish.port)
        assert (again.settings, again.limitations) == (wish.port, ())

    attempt()
