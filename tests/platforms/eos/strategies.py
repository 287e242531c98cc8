"""Settings that an intent can ask for, and edits that an operator can make."""

from fractions import Fraction

from hypothesis import strategies as st

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.units import MILLISECOND
from dlnet_cfg.fabric.values import ClassRole, Duplex, Lane, Threshold, TrafficClass, Trust
from tests.platforms.eos.support import Q, ecn, fit, pfc

PFC = "priority-flow-control"
WATCHDOG = f"{PFC} pause watchdog"
MMU = "platform trident mmu"


def _maybe(draw, values):
    return draw(st.sampled_from([values, values, {}]))


@st.composite
def _ramps(draw, queue):
    unit, scale = draw(st.sampled_from([("bytes", 1024), ("bytes", 1000), ("cells", 1)]))
    low, high = sorted(Threshold(draw(st.sampled_from([256, 2000, 10000])) * scale, unit) for _ in range(2))
    return ecn(low, high, draw(st.sampled_from([None, 1, 20, 100])), queue) | {Q[queue].wred: False}


@st.composite
def wishes(draw, ports):
    """Fitted settings by port. They agree on whatever the switch has only once."""
    priority = draw(st.integers(2, 5))
    queue = draw(st.sampled_from([priority, 2]))
    dscp = draw(st.sampled_from([24, 26, 59]))
    unlisted = draw(st.sampled_from(["default", "keep"]))
    classes = (
        TrafficClass("roce", ClassRole.RDMA, (dscp,), priority, queue),
        TrafficClass("other", ClassRole.DEFAULT, (), 0, 0),
    )
    lanes = dict.fromkeys(keys.DSCP if unlisted == "default" else (), Lane(0, 0))
    lanes |= dict.fromkeys((keys.DSCP[dscp], keys.PCP[priority]), Lane(priority, queue))
    shared = {keys.CLASSES: classes, keys.UNLISTED: unlisted} | _maybe(draw, lanes)
    shared |= _maybe(draw, {keys.BUFFER_ALPHA: draw(st.sampled_from([Fraction(1, 16), Fraction(1, 3), Fraction(2)]))})
    shared |= _maybe(draw, {keys.HEADROOM: draw(st.sampled_from([165_100, 200_000]))})
    shared |= _maybe(draw, {keys.HEADROOM_POOL: draw(st.sampled_from([9600 * 254, 8_000_000]))})
    shared |= _maybe(draw, {keys.LOAD_BALANCING: draw(st.sampled_from(["ecmp", "flowlet"]))})
    served = {keys.GNMI: True, keys.GNMI_TLS: True}
    elsewhere = served | {keys.GNMI_PORT: 6040, keys.GNMI_VRF: "MGMT"}
    shared |= draw(st.sampled_from([{}, {keys.GNMI: False}, served, served | {keys.GNMI_PORT: 6030}, elsewhere]))
    timers = {keys.WATCHDOG_DETECT: 200 * MILLISECOND, keys.WATCHDOG_RESTORE: 1500 * MILLISECOND}
    watchdog = {keys.WATCHDOG: True, keys.WATCHDOG_ACTION: draw(st.sampled_from(["drop", "alert", "shutdown"]))}
    watchdog |= _maybe(draw, timers)

    def one():
        share = draw(st.sampled_from([90, 85, 66.6]))
        values = shared | draw(st.sampled_from([watchdog, watchdog, {keys.WATCHDOG: False}, {}]))
        values |= _maybe(draw, {keys.MTU: draw(st.sampled_from([1500, 9000, 9214]))})
        values |= _maybe(draw, {keys.TRUST: draw(st.sampled_from([Trust.DSCP, Trust.PCP]))})
        values |= _maybe(draw, {keys.LINK_PAUSE: draw(st.sampled_from([Duplex.OFF, Duplex.ON]))})
        values |= draw(st.sampled_from([pfc(priority), pfc(), {keys.PFC[priority]: Duplex.ON}, {}]))
        values |= _maybe(draw, {Q[0].share: 10, Q[queue].share: share})
        values |= _maybe(draw, draw(_ramps(queue) | st.just({Q[queue].ecn: False})))
        return fit(values).settings

    kinds = [one(), one()]
    return {port: draw(st.sampled_from(kinds)) for port in ports}


_IN_QUEUE = st.sampled_from(
    [
        "no priority",
        "priority strict",
        "bandwidth percent 25",
        "bandwidth guaranteed percent 5",
        "random-detect ecn count",
        "random-detect ecn minimum-threshold 2000 segments maximum-threshold 9000 segments weight 2",
        "random-detect ecn minimum-threshold 1 mbytes maximum-threshold 2 mbytes max-mark-probability 20",
        "random-detect drop minimum-threshold 1 kbytes maximum-threshold 9 kbytes drop-probability 50",
        "random-detect drop drop-precedence 1 minimum-threshold 1 kbytes maximum-threshold 9 kbytes drop-probability 5",
    ]
)
_QOS = st.sampled_from(
    [
        "qos trust cos",
        "qos trust dscp",
        "no qos trust",
        "qos cos 2",
        "shape rate 80 percent",
        f"{PFC} on",
        f"{PFC} mode on\n{PFC} priority 4 no-drop",
        f"no {PFC}",
        f"{PFC} priority 3 no-drop",
        f"{PFC} priority 3 drop",
        f"no {WATCHDOG}",
        f"{WATCHDOG} port action notify-only",
        f"{WATCHDOG} port timer timeout 0.05 polling-interval auto recovery-time 1.11 forced",
        "service-policy type qos input MARK",
    ]
) | st.builds("uc-tx-queue {}\n{}\nexit".format, st.integers(0, 7), _IN_QUEUE)
_PROFILES = st.sampled_from(["THEIRS", "DLNET-ROCE", "DLNET-OLD"])
_LINK = st.sampled_from(["mtu 4200", "no mtu", "l2 mtu 4000", "switchport", "switchport\nswitchport access vlan 10"])
_PAUSE = st.sampled_from(["flowcontrol send on", "flowcontrol receive desired"])
_SWITCH = st.sampled_from(
    [
        "qos map dscp 24 26 to traffic-class 5",
        "qos map dscp 0 to traffic-class 2 drop-precedence 2",
        "qos map cos 3 to traffic-class 4",
        "qos map traffic-class 3 to uc-tx-queue 1",
        "qos map traffic-class 3 to dscp 26",
        f"{PFC} all off",
        f"{WATCHDOG} default timeout 1",
        f"{WATCHDOG} default recovery-time 2\n{WATCHDOG} action no-drop",
        "qos rewrite dscp",
        "ip hardware fib load-balance distribution dynamic",
        "management api gnmi\ntransport grpc idle\nshutdown\nexit\nprovider eos-native\nexit",
        f"{MMU} headroom-pool limit cells 9600",
        f"{MMU} headroom-pool limit 5000000",
        "interface defaults\nmtu 9000\nexit",
        "interface Vlan10\nip address 10.0.10.1/24\nexit",
        "policy-map type quality-of-service MARK\nclass class-default\nset traffic-class 1\nexit\nexit",
    ]
)
_MMU_PROFILES = st.sampled_from(["THEIRS", "DLNET-MMU", "DLNET-MMU-2"]).map(f"{MMU} queue profile {{}}".format)
_IN_MMU = st.sampled_from(
    [
        "ingress threshold 1/16",
        "ingress headroom cells 650",
        "ingress headroom 90000",
        "ingress resume 1000",
        "ingress priority-group 7 threshold 1/2",
        "egress unicast queue 3 threshold 8",
        "egress multicast queue 0 reserved cells 0",
        "!! tuned by hand",
    ]
)


def hand_edits(ports, bundles=()):
    def under(header, lines):
        return st.builds(lambda head, body: "\n".join([head, *body, "exit"]), header, st.lists(lines, max_size=6))

    either = _QOS | _LINK | _PROFILES.map("service-profile {}".format)
    on_ports = under(st.sampled_from([f"interface {port}" for port in ports]), either | _PAUSE)
    on_bundles = [under(st.just(f"interface {bundle}"), either) for bundle in bundles]
    in_profiles = under(_PROFILES.map("qos profile {}".format), _QOS)
    in_mmu = under(_MMU_PROFILES, _IN_MMU)
    applied = in_mmu.map(lambda text: f"{text}\n{text.splitlines()[0]} apply")
    return st.lists(st.one_of(on_ports, in_profiles, _SWITCH, in_mmu | applied, *on_bundles), max_size=12).map(
        "\n".join
    )
