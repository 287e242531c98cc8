"""What ethtool shows of a NIC's link: its speed, its FEC and its module."""

from __future__ import annotations

from dlnet_cfg.lab.linux.calls import lines
from dlnet_cfg.lab.linux.nic import Nic

_LANES = (1, 2, 3, 4)


def settings(nic: Nic) -> str:
    speed = nic.megabits()
    return lines(
        [
            f"Settings for {nic.name}:",
            f"\tSpeed: {f'{speed}Mb/s' if speed > 0 else 'Unknown!'}",
            f"\tLink detected: {'yes' if nic.is_up() else 'no'}",
        ]
    )


def fec(nic: Nic, statistics: bool) -> str:
    rows = [f"FEC parameters for {nic.name}:", "Supported/Configured FEC encodings: Auto", "Active FEC encoding: RS"]
    if statistics and nic.counts_fec:
        totals = nic.counters()
        rows += [
            "Statistics:",
            f"  corrected_blocks: {totals.fec_corrected}",
            f"  uncorrectable_blocks: {totals.fec_uncorrectable}",
        ]
    return lines(rows)


def module(nic: Nic) -> str:
    optic = nic.optic()
    limits = {
        "high alarm": optic.high_alarm,
        "low alarm": optic.low_alarm,
        "high warning": optic.high_warning,
        "low warning": optic.low_warning,
    }
    powers = {
        **{f"Transmit avg optical power (Channel {lane})": optic.tx for lane in _LANES},
        **{f"Rcvr signal avg optical power (Channel {lane})": optic.rx for lane in _LANES},
        **{f"Laser {way} power {name} threshold": dbm for way in ("output", "rx") for name, dbm in limits.items()},
    }
    fields = {
        "Identifier": "0x11 (QSFP28)",
        "Transmitter technology": "0x00 (850 nm VCSEL)",
        **{name: f"{10 ** (dbm / 10):.4f} mW / {dbm:.2f} dBm" for name, dbm in powers.items()},
    }
    return lines([f"\t{name:<41} : {value}" for name, value in fields.items()])
