import json

import pytest

from dlnet_cfg.platforms import lldp

SHAPES = {
    "eos table": """leaf1#show lldp neighbors
Port          Neighbor Device ID       Neighbor Port ID    TTL
---------- ------------------------ ---------------------- ---
Eth1/1        spine1.example.net       far1                120
leaf1#show something else
Eth1/2        spine9                   far9                120
""",
    "nxos table": """Device ID            Local Intf      Hold-time  Capability  Port ID
spine1.example.net
                     Eth1/1          120        BR          far1
Total entries displayed: 1
""",
    "nxos detail": """Chassis id: 0200.0000.0001
Port id: far1
Local Port id: Eth1/1
Port Description: null
System Name: spine1.example.net

Chassis id: 0200.0000.0002
Port id: 0200.0000.0002
Local Port id: Eth1/2
System Name: null
""",
    "junos table": """Local Interface    Parent Interface    Chassis Id          Port info          System Name
Eth1/1             ae1                 02:00:00:00:00:01   far1               spine1.example.net
""",
    "sonic table": """LocalPort    RemoteDevice        RemotePortID    Capability    RemotePortDescr
-----------  ------------------  --------------  ------------  ---------------
Ethernet1    spine1.example.net  far1            BR
""",
    "eos detail": """Interface Ethernet1 detected 1 LLDP neighbors:

  Neighbor 0200.0000.0001/"far1", age 3 seconds
  - Port ID type: Interface name (5)
    Port ID     : "far1"
  - System Name: "spine1.example.net"
  - IEEE802.1/IEEE802.3 Link Aggregation
    Port ID                : 0

Interface Ethernet2 detected 0 LLDP neighbors:
""",
    "nvue table": """Interface  Speed  Type  Remote Host         Remote Port
---------  -----  ----  ------------------  -----------
swp1              swp   spine1.example.net  far1
swp2       400G   swp
swp3       400G   swp   a-name-that-is-cu…  far3
cumulus@leaf1:mgmt:~$ nv show interface swp1 counters qos
""",
    "nvue detail": """Interface:    swp1
-------------------
  Chassis:
    SysName:      spine1.example.net
  Port:
    PortID:       ifname far1
""",
    "junos json after another reply": '{"a": 1}\nadmin@leaf1> show lldp neighbors | display json\n'
    + json.dumps(
        {
            "lldp-neighbor-information": [
                {
                    "lldp-local-port-id": [{"data": "et-0/0/1"}],
                    "lldp-remote-system-name": [{"data": "spine1.example.net"}],
                    "lldp-remote-port-id": [{"data": "far1"}],
                }
            ]
        }
    ),
    "lldpd json": json.dumps(
        {
            "lldp": {
                "interface": {
                    "eth1": {
                        "via": "LLDP",
                        "chassis": {"spine1.example.net": {}},
                        "port": {"id": {"type": "ifname", "value": "far1"}},
                    }
                }
            }
        }
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_gives_its_one_neighbour(shape):
    ((port, device, labels),) = lldp.read(SHAPES[shape].replace("\n", "\r\n"))
    assert (port[-1], device, labels) == ("1", "spine1.example.net", ("far1",))


@pytest.mark.parametrize("text", ["", "hostname leaf1\n", "[" * 5000, '{"lldpNeighbors": [{"port": 3}]}', "{"])
def test_other_text_has_no_neighbours(text):
    assert lldp.read(text) == []


@pytest.mark.parametrize(
    ("file", "first"),
    [
        ("eos/show_lldp_neighbors.json", ("Ethernet1", "precise64", ("0800.274f.332d",))),
        ("nxos/show_lldp_neighbors_detail.json", ("Eth1/33", "site-9336hl-13-1b", ("Ethernet1/33", "P2P_IBGP"))),
        ("junos/get-lldp-neighbors-information.xml", ("et-0/0/48", "spine-01", ("et-0/0/2",))),
        ("nic/lldpcli_neighbors_cumulus_dcbx.txt", ("net1", "switch-a", ("swp4s1", "swp4s1"))),
    ],
)
def test_real_outputs(shared, file, first):
    assert lldp.read((shared / "corpus" / file).read_text())[0] == first


def test_every_neighbour_in_the_switches_outputs(shared):
    def read(file):
        return [(port, device, labels[0]) for port, device, labels in lldp.read((shared / "corpus" / file).read_text())]

    assert read("eos/show_lldp_neighbors.json")[1:] == [("Ethernet2", "precise64", "0800.27ca.c5be")]
    assert read("junos/get-lldp-neighbors-information.xml")[1:] == [
        ("et-0/0/49", "spine-02", "et-0/0/2"),
        ("xe-0/0/13", "leaf-02", "xe-0/0/13"),
    ]
    file = "nxos/show_lldp_neighbors_detail.json"
    rows = json.loads((shared / "corpus" / file).read_text())["TABLE_nbor_detail"]["ROW_nbor_detail"]
    assert read(file) == [(row["l_port_id"], row["sys_name"], row["port_id"]) for row in rows]
