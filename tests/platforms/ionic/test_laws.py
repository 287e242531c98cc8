"""Round trip, convergence, undo and ownership, against the lab's hosts."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.values import Duplex, Lane, Trust
from tests.platforms.ionic.hosts import CARD, RECIPE, bench, fit
from tests.platforms.linux import tuning

EFFORTS = [4, pytest.param(40, marks=pytest.mark.slow)]
# The card refuses some of these in some states, which leaves it as it was.
EDITS = (
    *RECIPE,
    *tuning.EDITS,
    f"nicctl update port {CARD} --pause-type none",
    f"nicctl update port {CARD} --rx-pause disable",
    f"nicctl update port {CARD} --mtu 4200",
    f"nicctl update qos {CARD} --classification-type pcp",
    f"nicctl update qos pcp-to-priority {CARD} --pcp 3,5 --priority 5",
    f"nicctl update qos dscp-to-priority {CARD} --dscp 8-15,26 --priority 1",
    f"nicctl update qos dscp-to-purpose {CARD} --dscp 10 --purpose data",
    f"nicctl update qos pfc {CARD} --priority 5 --no-drop enable",
    f"nicctl update qos scheduling {CARD} --priority 3 --dwrr 70 --rate-limit 200",
    f"nicctl update qos scheduling {CARD} --priority 0 --dwrr 0 --rate-limit 25",
    "nicctl update dcqcn -r ionic_0 -i 1 --hai-rate 7 --disable",
    "ip link set dev eth0 mtu 9100",
)


@st.composite
def desired(draw):
    roce, cnp, store = draw(st.permutations(range(1, 8)))[:3]
    dscps = draw(st.permutations([8, 24, 26, 34, 46, 48]))[:3]
    classes = dict(zip((roce, cnp, store), dscps, strict=True))
    if draw(st.booleans()):
        del classes[store]
    values = {
        keys.TRUST: draw(st.sampled_from([Trust.DSCP, Trust.DSCP, Trust.PCP])),
        **dict.fromkeys((*keys.DSCP, *keys.PCP), Lane(0, 0)),
        **{keys.DSCP[dscp]: Lane(n, n) for n, dscp in classes.items()},
        **{keys.PCP[n]: Lane(n, n) for n in classes},
        **{keys.QUEUE[n].strict: False for n in (0, *classes)},
        keys.QUEUE[cnp].strict: draw(st.booleans()),
    }
    values |= draw(st.fixed_dictionaries({}, optional=tuning.OPTIONAL))
    lossless = draw(st.sets(st.sampled_from(sorted(classes.keys() - {cnp}))))
    pause = Duplex.OFF if lossless else draw(st.sampled_from(Duplex))
    tos = dscps[0] * 4 + 2
    optional = (
        {key: Duplex.ON if n in lossless else Duplex.OFF for n, key in enumerate(keys.PFC)} | {keys.LINK_PAUSE: pause},
        {keys.MTU: draw(st.sampled_from([1500, 4200, 9000]))},
        {keys.QUEUE[roce].share: draw(st.sampled_from([100 / 3, 90, 100]))},
        {keys.DCQCN[roce]: draw(st.sampled_from([Duplex.ON, Duplex.OFF]))},
        {keys.CNP_DSCP: dscps[1], keys.CNP_PRIORITY: cnp, keys.dcqcn_raw("hai-rate"): 300},
        {keys.RDMA_CM_TOS: tos, keys.FORCED_TOS: tos, keys.NCCL_TC: str(tos), keys.UCX_TC: str(tos)},
    )
    return values | {key: value for part in optional if draw(st.integers(0, 3)) < 3 for key, value in part.items()}


def holding(law, examples, folder):
    """Tries a law from the factory state, from AMD's recipe, from an earlier push, and from hand edits to each."""

    @settings(max_examples=examples)
    @given(st.none() | st.just(RECIPE) | desired(), st.lists(st.sampled_from(EDITS), max_size=5), desired(), st.data())
    def attempt(earlier, edits, values, data):
        with bench(folder) as host:
            if isinstance(earlier, dict):
                host.push(earlier)
            script = [*(RECIPE if earlier is RECIPE else ()), *edits, RECIPE[-1]]
            host.lab.execute("\n".join(f"{edit} || true" for edit in script))
            law(host, values, data)

    attempt()


def pauses_as_it_reads(host):
    held = host.read().settings["eth0"]
    return host.pausing() == {priority for priority, key in enumerate(keys.PFC) if held[key] is Duplex.ON}


def converges_and_undoes(host, values, data):
    before, start, foreign, pausing = host.state(), host.read(), host.others(), host.pausing()
    change = host.plan(values)

    host.run(*change.commands[: data.draw(st.integers(0, len(change.commands)))], *change.inverse)
    assert (host.state(), host.pausing()) == (before, pausing)

    host.run(*change.commands)
    assert not host.drift(values)
    assert host.read().settings == change.after.settings
    assert pauses_as_it_reads(host)
    assert foreign == host.others() != []

    running = host.lab.show()
    host.run(*change.save)
    assert host.lab.show() == running
    again = host.plan(values)
    assert (again.commands, again.save) == ((), ())

    host.run(*change.inverse, *change.unsave)
    assert (host.state(), host.pausing()) == (before, pausing)
    assert host.read().digest == start.digest


def script_gives_what_we_meant(host, values, data):
    predicted, foreign = host.plan(values).after, host.others()

    first = host.apply(values)
    assert (first.status, first.stderr) == (0, "")
    assert not host.drift(values)
    assert host.others() == foreign
    assert host.read().tree.nics["eth0"].card == predicted.tree.nics["eth0"].card
    assert pauses_as_it_reads(host)

    writes, bounces = host.lab.writes, host.lab.bounces
    assert tuple(host.apply(values)) == (0, "", "")
    assert (host.lab.writes, host.lab.bounces) == (writes, bounces)


@pytest.mark.parametrize("examples", EFFORTS)
def test_a_change_converges_keeps_to_itself_and_is_undone_from_any_point(examples, tmp_path):
    holding(converges_and_undoes, examples, tmp_path)


@pytest.mark.parametrize("examples", EFFORTS)
def test_the_compiled_script_does_what_a_change_does_and_only_once(examples, tmp_path):
    holding(script_gives_what_we_meant, examples, tmp_path)


@given(desired())
def test_fitting_twice_changes_nothing(values):
    once = fit(values)
    assert {limitation.rule for limitation in once.limitations} <= {"setting-approximated"}
    assert fit(once.settings.values).settings == once.settings
