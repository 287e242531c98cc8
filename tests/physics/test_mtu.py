import pytest

from dlnet_cfg.physics import mtu


@pytest.mark.parametrize(
    ("interface", "payload"),
    [
        (68, 256),
        (608, 512),
        (1500, 1024),
        (2143, 1024),
        (2144, 2048),
        (4096, 2048),
        (4191, 2048),
        (4192, 4096),
        (9000, 4096),
    ],
)
def test_roce_mtu(interface, payload):
    assert mtu.roce_mtu(interface) == payload


def test_packet_sizes():
    assert mtu.LARGEST_ROCE_MTU == 4096
    assert mtu.least_interface_mtu(4096) == 4192
    assert (mtu.largest_packet(4096), mtu.largest_packet(4096, 6)) == (4160, 4180)
    assert mtu.data_frame(4096) == 4158
    assert (mtu.frame(9000), mtu.frame(9000, tagged=True)) == (9018, 9022)
    assert (mtu.vxlan_overhead(), mtu.vxlan_overhead(6)) == (50, 70)


def test_goodput():
    assert [round(mtu.goodput(payload), 4) for payload in (1024, 2048, 4096)] == [0.9259, 0.9615, 0.9804]
