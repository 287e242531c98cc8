import subprocess
import sys
from pathlib import Path

import pytest

from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.intent import load, load_fabric
from dlnet_cfg.intent.sheets import Details, Row, read_rows
from tests.intent.looking import port, said
from tests.intent.sheets.sample import CABLES, CLEAN, DEVICES, HEAD, HOST, UP, cables, fabric, refusals, write
from tests.support import cli

pytestmark = pytest.mark.usefixtures("work")

BODY = HOST + UP
JOINED = "leaf1:Et1/1,gpu1:eth0,400G,2.5m\nleaf1 Eth33/1,spine1/Et1/1,400G,30m\n"
BARE = BODY.replace("G,", ",").replace("m\n", "\n")
NOTED = f"{HEAD[:-1]},Notes\n{HOST[:-1]},Tür 3 \N{EN DASH} hinten\n{UP}"
NETBOX_IMPORT = """\
side_a_device,side_a_type,side_a_name,side_b_device,side_b_type,side_b_name,type,status,length,length_unit
leaf1,dcim.interface,Ethernet1/1,gpu1,dcim.interface,eth0,dac-passive,connected,250,cm
leaf1,dcim.interface,Ethernet33/1,spine1,dcim.interface,Ethernet1/1,smf,connected,30,m
leaf1,dcim.consoleport,c0,oob1,dcim.consoleserverport,p1,cat6,connected,,
leaf1,dcim.powerport,in1,pdu1,dcim.poweroutlet,7,,connected,,
leaf1,dcim.interface,Ethernet2/1,gpu2,dcim.interface,eth0,aoc,planned,120,in
leaf1,dcim.interface,Ethernet1/1,gpu9,dcim.interface,eth0,aoc,decommissioning,3,m
"""
NETBOX_EXPORT = """\
ID,Label,Termination A,Termination B,Device A,Device B,Rack A,Rack B,Status,Type,Color,Length,Last updated
1,,Ethernet1/1 (rail 0),eth0,leaf1,gpu1,R1,R1,Connected,Direct Attach Copper (Passive),,2.50 Meters,2026-01-01
2,,Ethernet33/1,Ethernet1/1,leaf1,spine1,R1,R9,Connected,Single-mode Fiber,,30 m,2026-01-01
3,,Console,p1,leaf1,oob1,R1,R1,Connected,CAT6,,,2026-01-01
4,,in1,7,leaf1,pdu1,R1,R1,Connected,Power,,,2026-01-01
"""


@pytest.mark.parametrize(
    "ends",
    [
        "A-End Device,A-End Port,Z-End Device,Z-End Port",
        "a_device,a_interface,b_device,b_interface",
        "SOURCE SWITCH,SOURCE PORT,DESTINATION HOST,DESTINATION PORT",
        "From,From Port,To,To Port",
        "LocalHostname,LocalIntf,RemoteHostname,RemoteIntf",
        "Device (A),Port (A),Device (B),Port (B)",
        "Side A,Termination A,Side B,Termination B",
        "Device,Port,Peer Device,Peer Port",
        "Device,Port,Device,Port",
        "device1,port1,device2,port2",
        "A End,Port,Z End,Port",
        "# src_dev,src_if,dst_dev,dst_if",
    ],
)
def test_headings_in_their_usual_spellings(ends):
    assert cables(fabric(f"{ends},Link speed,Cable Length\n{BODY}")) == CABLES


FORMS = {
    "one column an end": f"A-End,Z-End,Speed,Length\n{JOINED}",
    "the parts in the heading": f"From (device:port),To (device:port),Speed,Length\n{JOINED}",
    "two rows of headings": f"A end,,Z end,,Speed,Length\nDevice,Port,Device,Port,,\n{BODY}",
    "units in the second row": f"From,,To,,Cable,\nDevice,Port,Device,Port,Speed (Gb/s),Length (m)\n{BARE}",
    "units under the heading": f"From,,To,,Speed,Length\nDevice,Port,Device,Port,Gbps,m\n{BARE}",
    "units in headings": HEAD.replace("Speed,Length", "SPEED_GBPS,length [m]") + BARE,
    "the cell's unit wins": HEAD.replace("Length", "Length (ft)") + BODY,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace("2.5", "2,5"),
    "a quoted decimal comma": CLEAN.replace("2.5m", '"2,5 m"'),
    "tabs in UTF-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "a byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows-1252": NOTED.encode("cp1252"),
    "a sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "carriage returns": CLEAN.replace("\n", "\r"),
    "titles": f"Pod A cabling, rev 3\n\nFrom: facilities\n{HEAD}Rack 1,,,,,\n{HOST},,,,,\n# uplinks\n{HEAD}{UP}",
    "totals": f"{CLEAN}\nTotal,2 cables,,,,32.5m\n,,,,,32.5\n",
    "spaces": CLEAN.replace(",", " , ").replace("gpu1", "\u00a0gpu1\u200b").replace("Ethernet33", "Ethernet 33"),
    "letter case": CLEAN.upper(),
    "an optic's speed": CLEAN.replace("400G", "400GBASE-DR4"),
    "trailing commas": HEAD + BODY.replace("\n", ",,\n"),
    "numbered rows": f"#,{HEAD}#1,{HOST}#2,{UP}",
    "a longer length": f"Slack length,{HEAD}1m,{HOST}1m,{UP}",
    "from each end": f"{HEAD}{HOST.replace('2.5m', '-')}{UP}gpu1,eth0,LEAF1,Et1/1,,2.5m\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_fabric(form):
    found = fabric(FORMS[form])
    assert cables(found) == CABLES
    assert not found.limitations


@pytest.mark.parametrize("length", ["1,200.5 m", "1.200,5m", "1\u202f200,5 m", "1.2005E+03m", "1,2005km"])
def test_a_number_that_can_mean_only_one_thing(length):
    assert port(fabric(CLEAN.replace("2.5m", f'"{length}"')), "gpu1:eth0").cable.length == 1200.5


def test_defaults_fill_only_what_a_row_lacks():
    text = f"{HEAD[:-1]},Network\nleaf1,Et1/1,gpu1,eth0,,,\nleaf1,Et2/1,gpu2,eth0,100G,0m,Management.\n"
    found = fabric(text, "speed: 200G, length: 5m, network: storage")
    assert {cable[1:] for cable in cables(found)} == {(200e9, 5, "storage"), (100e9, 0, "management")}


@pytest.mark.parametrize(("text", "lines"), [(NETBOX_IMPORT, [4, 5, 6, 7]), (NETBOX_EXPORT, [4, 5])])
def test_netbox_cables_that_are_no_links_are_left_out_aloud(text, lines):
    found = fabric(text, "speed: 400G")
    assert cables(found) == CABLES
    assert [(each.rule, each.origin.line) for each in found.limitations] == [("cable-left-out", n) for n in lines]


def test_planned_cables_on_request():
    assert port(fabric(NETBOX_IMPORT, "planned: true"), "gpu2:eth0").cable.length == 3.048


def test_a_commented_cable_is_left_out_aloud():
    (finding,) = fabric(f"{CLEAN}#leaf1,Et2/1,gpu2,eth0,400G,3m\n").limitations
    assert finding.message == "row 4: the cable is left out of the fabric (commented out)"


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("leaf1,Et2/1,gpu2,eth0,400,3m", "cell E4: `400` has no unit"),
        ("leaf1,Et2/1,gpu2,eth0,400G,3", "cell F4: `3` has no unit"),
        ('leaf1,Et2/1,gpu2,eth0,400G,"1,500m"', "decimals or thousands"),
        ("leaf1,Et2/1,gpu2,eth0,400G,2,5", "more cells than the 6 headings"),
        ("leaf1,Et2/1,gpu2,eth0,400G,TBD", "is not a length"),
        ("leaf1,Et2/1,gpu2,eth0,400G,1.2.3m", "is not a number"),
        ("leaf1,Et2/1,gpu2,eth0,0G,3m", "is zero"),
        ("leaf1,Et2/1,gpu2,eth0,#REF!,3m", "spreadsheet's error"),
        ("#N/A,Et2/1,gpu2,eth0,400G,3m", "spreadsheet's error"),
        ("laef1,Et2/1,gpu2,eth0,400G,3m", "there is no device laef1 Did you mean `leaf1`?"),
        ("leaf1,Et99/1,gpu2,eth0,400G,3m", "has no Ethernet99/1"),
        ("leaf1,Et2/1,gpu2,eth7,400G,3m", "not among the host's"),
        ("leaf1,Et2/1,,eth0,400G,3m", "cell C4: an empty value stands where the device is needed"),
        ("leaf1,Et2/1,border1,1-Jan,400G,3m", "cell D4: `1-Jan` is a date"),
        ("leaf1,Et2/1,border1,01/02/2026,400G,3m", "is a date"),
        ("leaf1,Et2/1,border1,a$(b),400G,3m", "not a valid port name"),
        ('leaf1,"Et2/1,Et2/5",gpu2,eth0,400G,3m', "several ports"),
        ("leaf1,Et2/1,gpu1,eth0,400G,3m", "gpu1:eth0 is cabled twice"),
        (HOST, "leaf1:Ethernet1/1 is cabled twice"),
        ("gpu1,eth0,leaf1,Et1/1,200G,", "its speed is 400Gbps and 200Gbps"),
        ('leaf1,"Et2/1,gpu2,eth0', "cannot be read from row 4"),
        ("#3,Et2/1,gpu2,eth0,400G,3m", "row 4"),
    ],
)
def test_a_bad_row_is_named_with_its_cause(row, words):
    finding = refusals(f"{CLEAN}{row}\n", "speed: 400G, length: 3m")[0]
    assert (finding.origin.file, finding.origin.line) == ("cabling.csv", 4)
    assert words in said(finding)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "is empty"),
        (BODY, "no headings"),
        (HEAD, "lists no cable"),
        (UP + HEAD + HOST, "above the headings"),
        (f"{CLEAN}leaf1;Et2/1;gpu2;eth0;400G;3m\n", "row 4"),
        (f"{HEAD[:-1]},A Switch\n{BODY}", "A (`A Device`) and G (`A Switch`)"),
        (HEAD.replace("Speed", "Speed (GB/s)") + BARE, "capital B"),
        (f"{HEAD[:-1]},Notes\nleaf1,Et1/1,gpu1,eth0,400G,2,5m,\n", "more cells"),
        (CLEAN.replace(",", ";").replace("30m", "1.500m"), "decimals or thousands"),
        (f"Status,{HEAD}maybe,{HOST}", "`maybe` is a status"),
        (f"Status,{HEAD}Planned,{HOST}", "only 1 planned Add `planned: true`"),
        (f"No,{HEAD}#1,{HOST}2,{UP}", "comment it out"),
        ("Termination A,Termination B\nEthernet1/1,eth0\n", "show Device A and B"),
        (NETBOX_IMPORT.replace("spine1,dcim.interface", "panel1,dcim.frontport"), "patch panel"),
        (CLEAN.encode("utf-16-le"), "no byte-order mark"),
        (b"\xd0\xcf\x11\xe0", "old xls"),
    ],
)
def test_a_bad_sheet_is_refused(text, words):
    assert words in said(refusals(text)[0])


def test_one_cause_is_one_mistake_and_causes_are_capped():
    rows = [f"leaf1,Et1/1,gpu1,eth0,400,3m\nleaf1,Et1/1,node{n},eth0,400G,3m\n" for n in range(200)]
    first, *others, last = refusals(HEAD + "".join(rows))
    assert first.message.endswith("has no unit; so too in rows 4, 6, 8, 10 and 195 more")
    assert (len(others), last.message) == (49, "151 more mistakes in the sheet, from this row on")


def test_mistakes_of_the_intent_and_the_sheet_come_together():
    findings = refusals(CLEAN.replace("gpu1", "gpu7"), "speed: fast")
    assert [each.origin.file for each in findings] == ["cabling.csv", "pod.yaml"]


def test_a_link_has_its_row_as_origin():
    origin = port(fabric(f'{HEAD[:-1]},Notes\n{HOST[:-1]},"two\nlines"\n{UP}'), "spine1:Ethernet1/1").cable.origin
    assert (origin.file, origin.line, origin.text) == ("cabling.csv", 4, UP.strip())


def test_a_sheet_is_part_of_the_intent():
    before = load(write(CLEAN))
    assert before.files == (Path("cabling.csv"), Path("pod.yaml"))
    assert load(write(CLEAN)).digest == before.digest != load(write(CLEAN.replace("30m", "31m"))).digest


def test_a_sheet_lies_beside_the_file_that_names_it(work):
    work.write(CLEAN, "site/cables.csv")
    work.write("links: [{file: cables.csv}]", "site/links.yaml")
    assert cables(load_fabric(work.write(f"{DEVICES}include: site/links.yaml"))) == CABLES


@pytest.mark.parametrize(
    ("links", "words"),
    [
        ("{file: ../outside.csv}", "leads outside"),
        ("{file: link.csv}", "leads outside"),
        ("{file: cabeling.csv}", "Did you mean `cabling.csv`?"),
        ("{file: .}", "is not a file"),
        ("{file: cabling.csv}, {file: ./cabling.csv}", "named twice"),
        ("{file: cabling.csv, sheet: One}", "no worksheets"),
        ("{a: leaf1:Et1/1, sheet: One}", "for a link with a `file`"),
    ],
)
def test_a_sheet_is_named_rightly(work, links, words):
    work.write(CLEAN, "../outside.csv")
    work.write(CLEAN, "cabling.csv")
    Path("link.csv").symlink_to("../outside.csv")
    with pytest.raises(InputError) as caught:
        load_fabric(work.write(f"{DEVICES}links: [{links}]"))
    (finding,) = caught.value.findings
    assert words in said(finding)


def test_rows_without_an_intent(work):
    rows, left_out = read_rows(work.write(NETBOX_EXPORT, "netbox.csv"))
    assert rows[0] == Row(2, ("leaf1", "Ethernet1/1"), ("gpu1", "eth0"), Details(length=2.5))
    assert {kind: each.first for kind, each in left_out.items()} == {"console": [4], "power": [5]}
    with pytest.raises(InputError, match="has no unit"):
        read_rows(work.write(HEAD + BARE, "bare.csv"))


def test_lint_quotes_the_row():
    done = cli("lint", write(CLEAN.replace("gpu1", "gpu11")))
    assert done.code == 2
    assert "cabling.csv:2 2 | leaf1,Ethernet1/1,gpu11,eth0" in done.said


def test_text_needs_no_workbook_library():
    script = f"import sys, dlnet_cfg.intent as i; i.load_fabric({write(CLEAN)!r}); sys.exit('openpyxl' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
