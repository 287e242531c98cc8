"""An intent's `host` settings, and edits to them, for the laws of every NIC family."""

from hypothesis import strategies as st

from dlnet_cfg.fabric import keys

OPTIONAL = {
    keys.INTERRUPT_MODERATION: st.sampled_from([8000, 0, 20_400, "adaptive"]),
    keys.C_STATES: st.booleans(),
    keys.ARP_IGNORE: st.sampled_from([1, 2]),
    keys.ARP_ANNOUNCE: st.integers(0, 2),
    keys.ARP_FILTER: st.integers(0, 1),
    keys.RP_FILTER: st.just(2),
}
EDITS = (
    "ethtool -C eth0 adaptive-rx off; ethtool -C eth0 rx-usecs 33",
    "ethtool -C eth0 rx-usecs 12",
    "echo 1 > /sys/devices/system/cpu/cpu1/cpuidle/state3/disable",
    "echo 1 > /sys/devices/system/cpu/cpu0/cpuidle/state1/disable",
    "sysctl -qw net.ipv4.conf.all.arp_ignore=1",
    "sysctl -qw net.ipv4.conf.eth0.arp_announce=1 net.ipv4.conf.eth0.rp_filter=0 net.ipv4.conf.all.rp_filter=1",
)


def policies():
    arp = {key.rpartition(".")[2]: OPTIONAL[key] for key in keys.ARP}
    optional = {
        "interrupt_moderation": st.sampled_from(["8us", "0us", "adaptive"]),
        "c_states": st.booleans(),
        "arp": st.fixed_dictionaries({}, optional=arp),
    }
    return st.fixed_dictionaries({}, optional=optional)
