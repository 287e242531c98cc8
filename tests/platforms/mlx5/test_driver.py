"""The driver, over SSH to a running lab."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from dlnet_cfg import lab
from dlnet_cfg.platforms.mlx5 import PLATFORM
from dlnet_cfg.transport.access import load_access
from dlnet_cfg.transport.errors import RefusedError
from tests.platforms.mlx5.hosts import RAILS, ROCE, device, plan

HOST = device()
NAME = "DLNET-run-1"
RAISE = ["ip link set dev eth0 mtu 9000", "ip link set dev eth1 mtu 9000"]
LOWER = ["ip link set dev eth0 mtu 1500", "ip link set dev eth1 mtu 1500"]


class Remote:
    def __init__(self, folder):
        self.folder = folder

    def connect(self):
        return PLATFORM.driver()(HOST, load_access(self.folder / "access.yaml").login("gpu1"))

    def state(self):
        return lab.show(self.folder, "gpu1"), lab.show(self.folder, "gpu1", startup=True)

    def execute(self, text):
        return lab.execute(self.folder, "gpu1", text)

    def fault(self, kind):
        lab.fault(self.folder, "gpu1", kind)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    lab.up(lab.Blueprint((lab.DeviceSpec("gpu1", "mlx5", ports=RAILS),)), folder)
    yield Remote(folder)
    lab.down(folder)


@pytest.fixture
def remote(running):
    yield running
    running.fault("none")
    lab.reboot(running.folder, "gpu1")


@pytest.fixture
def driver(remote):
    with remote.connect() as connected:
        yield connected


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)


def test_a_change_is_confirmed_from_a_new_connection_saved_and_undone(remote, driver):
    before = remote.state()
    change = plan(PLATFORM.parse(driver.read(), HOST), HOST, ROCE)
    with remote.connect() as first:
        first.apply(NAME, change.commands, change.inverse, 300)
    assert driver.status().pending == (NAME,)
    driver.confirm(NAME)
    driver.confirm(NAME)
    driver.abort(NAME)
    driver.save(change.save)
    assert driver.status().pending == ()
    assert PLATFORM.parse(driver.read(), HOST).settings == change.after.settings

    driver.apply("DLNET-run-2", change.inverse, change.commands, 300)
    driver.confirm("DLNET-run-2")
    driver.save(change.unsave)
    driver.release("DLNET-run")
    assert remote.state() == before
    assert remote.execute("ls /run/DLNET").split() == ["lock"]


def test_an_abort_takes_the_change_back_once(remote, driver):
    before = remote.state()
    driver.abort("DLNET-never-begun")
    driver.apply(NAME, RAISE, LOWER, 300)
    assert remote.state() != before
    with remote.connect() as second:
        second.abort(NAME)
    assert (remote.state(), driver.status().pending) == (before, ())
    remote.execute(RAISE[0])
    driver.abort(NAME)
    assert remote.state() != before


@pytest.mark.parametrize("systemd", ["arms the timer", "refuses"])
def test_the_timer_takes_back_what_is_not_confirmed_and_a_late_confirm_is_refused(remote, driver, systemd):
    before = remote.state()
    if systemd == "refuses":
        remote.execute(f"systemd-run --unit {NAME} --on-active 300 true")
    with remote.connect() as first:
        first.apply(NAME, RAISE, LOWER, 2)
    wait_until(lambda: not driver.status().pending)
    assert remote.state() == before
    with pytest.raises(RefusedError, match=r"taken back already|not applied whole"):
        driver.confirm(NAME)


def test_a_timer_that_fires_after_the_confirm_does_nothing(remote, driver):
    driver.apply(NAME, RAISE, LOWER, 300)
    driver.confirm(NAME)
    changed = remote.state()
    remote.execute(f"sh /run/DLNET/{NAME}/transaction.sh revert")
    assert remote.state() == changed


def test_an_abort_stops_a_change_that_is_under_way(remote, driver):
    before = remote.state()
    verdict = f'"$DLNET_ROOT/run/DLNET/{NAME}/verdict"'
    with ThreadPoolExecutor() as pool, remote.connect() as first:
        commands = [RAISE[0], f"until [ -L {verdict} ]; do sleep 0.1; done", RAISE[1]]
        applying = pool.submit(first.apply, NAME, commands, LOWER[:1], 300)
        wait_until(lambda: remote.state() != before)
        driver.abort(NAME)
        with pytest.raises(RefusedError, match="before it was complete"):
            applying.result()
    assert remote.state() == before


def test_a_refused_command_stops_the_change_which_cannot_be_confirmed(remote, driver):
    before = remote.state()
    with pytest.raises(RefusedError, match="mlnx_qos -i eth0 --pfc 1: pfc list must have 8 items"):
        driver.apply(NAME, [RAISE[0], "mlnx_qos -i eth0 --pfc 1", RAISE[1]], LOWER[:1], 300)
    with pytest.raises(RefusedError, match="not applied whole"):
        driver.confirm(NAME)
    driver.abort(NAME)
    assert remote.state() == before


def test_an_undo_carries_on_past_an_error_and_reports_it(remote, driver):
    before = remote.state()
    driver.apply(NAME, RAISE, [LOWER[0], "ip link set dev eth7 mtu 1500", LOWER[1]], 300)
    with pytest.raises(RefusedError, match="eth7"):
        driver.abort(NAME)
    assert remote.state() == before


def test_an_undo_that_failed_can_be_tried_again(remote, driver):
    before = remote.state()
    remote.fault("fail-undo")
    driver.apply(NAME, RAISE, LOWER, 300)
    with pytest.raises(RefusedError):
        driver.abort(NAME)
    remote.fault("none")
    driver.abort(NAME)
    assert remote.state() == before


def test_a_pending_transaction_blocks_another_and_is_not_released(driver):
    driver.apply(NAME, RAISE, LOWER, 300)
    with pytest.raises(RefusedError, match=f"{NAME} is still waiting"):
        driver.apply("DLNET-other", LOWER, RAISE, 300)
    driver.release("DLNET-run")
    assert driver.status().pending == (NAME,)


def test_after_a_reboot_there_is_nothing_to_confirm(remote, driver):
    driver.apply(NAME, RAISE, LOWER, 300)
    lab.reboot(remote.folder, "gpu1")
    with remote.connect() as second, pytest.raises(RefusedError, match="rebooted"):
        second.confirm(NAME)


def test_a_save_stops_at_its_first_failure(remote, driver):
    before = remote.state()
    with pytest.raises(RefusedError, match="eth7"):
        driver.save(["ip link set dev eth7 mtu 9000", *RAISE])
    assert remote.state() == before


def test_there_are_no_checkpoints(driver):
    assert driver.checkpoint(NAME) is False
    with pytest.raises(RefusedError):
        driver.restore(NAME)


def test_counters_follow_the_link(remote, driver):
    wait_until(lambda: all(port.up for port in driver.counters().values()))
    before = driver.counters()
    remote.execute("mlnx_qos -i eth0 --pfc 0,0,0,1,0,0,0,0")
    after = driver.counters()
    assert [after[port].link_downs - before[port].link_downs for port in ("eth0", "eth1")] == [1, 0]
    assert None not in (after["eth1"].packets, after["eth1"].retransmits, after["eth1"].sequence_errors)
    assert after["eth1"].drops.keys() == set(range(8))
