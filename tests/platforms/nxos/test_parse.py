"""Reading configurations as people keep them."""

import re

import pytest

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.values import Duplex, Lane, Trust
from dlnet_cfg.platforms.nxos import PLATFORM
from tests.platforms.nxos.support import ONE, Q, read

CONFIG = """\
!Command: show running-config
!Running configuration last done at: Mon Jan  6 10:00:00 2025
!Time: Mon Jan  6 11:00:00 2025

version 10.4(5) Bios:version 01.14
hostname leaf1
policy-map type network-qos NET
  class type network-qos c-8q-nq3
    pause pfc-cos 3
banner motd #
interface Ethernet9/9
#
class-map type qos match-any RDMA
  match dscp af31,24
policy-map type qos IN
  class RDMA
    set qos-group 3
policy-map type queuing OUT
  class type queuing c-out-8q-q3
    bandwidth remaining percent 60
    random-detect minimum-threshold 150 kbytes maximum-threshold 3 mbytes drop-probability 7 weight 0 ecn
system qos
  service-policy type network-qos NET
  service-policy type queuing output OUT
interface Ethernet1/1
  priority-flow-control mode on
  mtu 9216
  service-policy type qos input IN
interface mgmt0
line vty
"""


def port(old="", new=""):
    assert old in CONFIG
    return read(CONFIG.replace(old, new)).settings[ONE]


def test_values_and_their_origins():
    reading = read(CONFIG)
    (settings,), origins = reading.settings.values(), reading.origins[ONE]
    assert (reading.hostname, settings[keys.DSCP[26]], settings[keys.PFC[3]]) == ("leaf1", Lane(3, 3), Duplex.ON)
    assert (settings[Q[3].ecn_max].amount, settings[Q[0].share], Q[0].share in settings.assumed) == (3 << 20, 40, True)
    assert [origins[key][1:3] for key in (keys.DSCP[24], keys.PFC[3], keys.MTU)] == [(14, 3), (9, 5), (27, 3)]


@pytest.mark.parametrize(
    "text",
    [
        CONFIG.replace("\n", "\r\n"),
        f"leaf1# show run\n{CONFIG}leaf1# show run int e1/1\ninterface Ethernet1/1\n  mtu 1500\n",
        CONFIG.replace("  mtu", "\x1b[7m--More--\x1b[m\r        \r  mtu"),
        "!RANCID-CONTENT-TYPE: cisco-nx\n!\n" + CONFIG.split("\n\n")[1],
        re.sub(r"(?m)^ +", "", CONFIG.split("01.14\n")[1]).replace("interface Ethernet1/1", "int e1/1"),
    ],
)
def test_as_tools_and_terminals_leave_it(text):
    assert PLATFORM.recognises(text)
    assert read(text).settings == read(CONFIG).settings


def test_a_report_of_policies_is_no_configuration():
    report = (
        "leaf1# show policy-map\n\n  Type queuing policy-maps\n  ========================\n\n"
        "  policy-map type queuing OUT\n    class type queuing c-out-8q-q3\n      priority level 1\n"
    )
    assert not PLATFORM.recognises(report)
    assert PLATFORM.recognises(CONFIG + report)


def test_the_digest_ignores_only_timestamps():
    assert read(CONFIG.replace("Mon Jan  6", "Tue Jan  7")).digest == read(CONFIG).digest
    assert read(CONFIG.replace("line vty", "line console")).digest != read(CONFIG).digest


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CONFIG.split("  mtu")[0], "cut short"),
        (CONFIG.split("interface Ethernet9/9")[0], "never closed"),
        ("leaf1# show running-config\n% Permission denied for the role\n", "error message"),
        ("shopping list\n", "not an NX-OS"),
    ],
)
def test_what_is_no_configuration_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("old", "new", "key"),
    [
        ("mode on", "mode sometimes", keys.PFC[3]),
        ("pause pfc-cos 3", "pause no-drop", keys.PFC[3]),
        ("percent 60", "percent most", Q[3].share),
        ("150 kbytes", "150 packets", Q[3].ecn_min),
        ("set qos-group 3", "set lane 3", keys.DSCP[26]),
        ("  mtu 9216", "  mtu jumbo", keys.MTU),
        ("  mtu 9216", "  channel-group 5", keys.MTU),
        ("output OUT", "output GONE", Q[3].ecn),
        ("show running-config", "show running-config interface", keys.PFC[3]),
    ],
)
def test_what_is_not_understood_is_unknown(old, new, key):
    assert key in port(old, new).unknown


@pytest.mark.parametrize(
    ("old", "new", "key", "value"),
    [
        ("mode on", "mode auto", keys.PFC[3], Duplex.OFF),
        ("line vty", "priority-flow-control override-interface mode off", keys.PFC[3], Duplex.OFF),
        ("  service-policy type qos input IN\n", "", keys.TRUST, Trust.NONE),
        ("input IN", "input GONE", keys.POLICY_MISSING, True),
        ("match dscp af31,24", "match access-group name X", keys.RECLASSIFIED, True),
        ("match dscp af31,24", "match precedence 3", keys.DSCP[31], Lane(3, 3)),
        ("set qos-group 3", "set qos-group 3\n    police cir 1 gbps", keys.POLICED, True),
        ("set qos-group 3", "set qos-group 3\n    set dscp cs1", keys.REWRITES_DSCP, ((3, 8),)),
        ("percent 60", "percent 60\n    shape min 0 gbps max 1 gbps", keys.SHAPED, {3}),
        (" weight 0 ecn", " weight 0", Q[3].wred, True),
        ("pause pfc", "pause buffer-size 90000 pause-threshold 40000 resume-threshold 1 pfc", keys.HEADROOM, 50_000),
        ("  mtu 9216", "  mtu 9216\n  priority-flow-control watch-dog-interval on", keys.WATCHDOG, False),
    ],
)
def test_effective_values(old, new, key, value):
    assert port(old, new)[key] == value


def test_a_group_that_drops_never_looks_paused():
    settings = port("c-8q-nq3", "c-8q-nq2")
    assert settings[keys.PFC[3]] is Duplex.ON
    assert settings[keys.PFC[settings[keys.DSCP[26]].priority]] is Duplex.OFF
