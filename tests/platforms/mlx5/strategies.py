"""Settings that an intent can give a NIC, and edits that an operator can make to one."""

from fractions import Fraction

from hypothesis import strategies as st

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.values import Duplex, Lane, Trust
from tests.platforms.linux import tuning

_EIGHT = st.integers(0, 7)
_TEXT = st.text(" \"'$`\\&/;#=^,*()aZ09é", max_size=8)
_OPTIONAL = {
    keys.MTU: st.sampled_from([1400, 1500, 4200, 9000]),
    keys.MTU_IS_FLOOR: st.booleans(),
    keys.DCQCN[3]: st.just(Duplex.ON),
    keys.DCQCN_G: st.sampled_from([Fraction(1, 256), Fraction(1, 100)]),
    keys.DCQCN_ADDITIVE_INCREASE: st.sampled_from([5 * 10**6, 40_500_000]),
    keys.DCQCN_CNP_INTERVAL: st.sampled_from([4000, 50_000]),
    keys.dcqcn_raw("rpg_gd"): st.sampled_from([10, 11]),
    keys.CNP_DSCP: st.integers(0, 63),
    keys.CNP_PRIORITY: _EIGHT,
    keys.RDMA_CM_TOS: st.sampled_from([2, 98, 106]),
    keys.FORCED_TOS: st.sampled_from([98, 106]),
    keys.NCCL_TC: st.sampled_from(["98", "106", "0x6a"]),
    keys.UCX_TC: st.sampled_from(["98", "106"]),
    keys.job_env("NCCL_DEBUG"): _TEXT,
    keys.job_env("OTHER"): _TEXT,
    **tuning.OPTIONAL,
}


@st.composite
def desired(draw):
    values = draw(st.fixed_dictionaries({}, optional=_OPTIONAL))
    queue_of = draw(st.lists(_EIGHT, min_size=8, max_size=8))
    lanes = [Lane(priority, queue) for priority, queue in enumerate(queue_of)]
    if trust := draw(st.sampled_from([Trust.DSCP, Trust.DSCP, Trust.PCP, None])):
        values[keys.TRUST] = trust
        if draw(st.booleans()):
            values |= dict.fromkeys(keys.DSCP, lanes[0])
        values |= draw(st.dictionaries(st.sampled_from(keys.DSCP), st.sampled_from(lanes), max_size=3))
    values |= {keys.PCP[priority]: lanes[priority] for priority in draw(st.sets(_EIGHT, max_size=3))}
    for queue, strict in draw(st.dictionaries(_EIGHT, st.booleans(), max_size=4)).items():
        values[keys.QUEUE[queue].strict] = strict
        if not strict and draw(st.booleans()):
            values[keys.QUEUE[queue].share] = draw(st.floats(0.1, 25))
    if (link_pause := draw(st.sampled_from([Duplex.OFF, None, Duplex.ON, Duplex.RX]))) in (Duplex.ON, Duplex.RX):
        return values | dict.fromkeys(keys.PFC, Duplex.OFF) | {keys.LINK_PAUSE: link_pause}
    pfc = draw(st.dictionaries(st.sampled_from(keys.PFC), st.sampled_from([Duplex.ON, Duplex.OFF])))
    return values | pfc | ({keys.LINK_PAUSE: link_pause} if link_pause else {})


_ON_BOTH = [
    *tuning.EDITS,
    "ip link set dev stor0 mtu 9100",
    "ip link set dev bond0 mtu 9100",
    "ip link set dev bond0 mtu 9200; ip link set dev bond0.3051 mtu 9100",
    "ip link set dev eth0 mtu 4200",
    "ethtool -A eth0 rx on tx off",
    "ethtool -A stor0 rx off tx off",
    "dcb pfc set dev eth0 prio-pfc 3:on 5:on delay 30",
    "dcb app add dev eth0 dscp-prio 26:3 48:7",
    "dcb app add dev stor0 dscp-prio 10:1; dcb app del dev stor0 dscp-prio 10:1",
    "dcb ets set dev eth0 tc-tsa all:strict 0:ets 1:ets tc-bw all:0 0:40 1:60 prio-tc all:0 3:1 6:2",
    "dcb ets set dev stor0 tc-tsa all:vendor 2:ets tc-bw all:0 2:100",
    "dcb ets set dev eth0 tc-tsa all:vendor 6:strict tc-bw all:0",
    "cd /sys/kernel/config/rdma_cm; for d in $(ls /sys/class/infiniband); do"
    " mkdir -p $d; echo 104 > $d/ports/1/default_roce_tos; rmdir $d; done",
    "rm -f /etc/nccl.conf",
    ": > /etc/nccl.conf",
    "printf 'NCCL_IB_TC=0\\r\\n# why\\nNCCL_IB_TC=96' > /etc/nccl.conf",
    "echo NCCL_IB_TC=104 >> /etc/nccl.conf",
    "printf '# mine\\n\\nexport UCX_IB_TRAFFIC_CLASS=\"0\"\\nOTHER=1\\n' > /etc/DLNET-job.env",
    "echo '# edited' >> /usr/local/sbin/DLNET-roce",
]
_EDITS = {
    "ofed": [
        "mlnx_qos -i eth0 --trust dscp",
        "mlnx_qos -i stor0 --dcbx fw",
        "echo 0 > /sys/class/net/eth0/ecn/roce_rp/enable/3",
        "echo 900 > /sys/class/net/eth0/ecn/roce_rp/dce_tcp_g",
        "echo 40 > /sys/class/infiniband/mlx5_1/tc/1/traffic_class",
    ],
    "inbox": ["for f in /sys/kernel/debug/mlx5/*/cc_params/np_cnp_dscp; do echo 4 > $f; done"],
}


def hand_edits(stack):
    return st.lists(st.sampled_from(_ON_BOTH + _EDITS[stack]), max_size=6)
