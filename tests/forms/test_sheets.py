import io
import zipfile

import pytest
from openpyxl.styles import Font

from tests.forms.ways import REFUSED
from tests.intent.sheets.sample import CABLES, CLEAN, HEAD, HOST, UP, cables, fabric, refusals, table, workbook


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def archive(member):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as packed:
        packed.writestr(member, CLEAN)
    return data.getvalue()


def struck(*cells):
    book = workbook(Cables=[[*row, "Note"] for row in table(CLEAN)])
    for cell in cells:
        book.active[cell].font = Font(strike=True)
    return book


@pytest.mark.parametrize(
    "sheet",
    [
        "".join(f"| {line.replace(',', ' | ')} |\n" for line in (HEAD + "---," * 5 + "---\n" + HOST + UP).splitlines()),
        HEAD + "Rack 1 to rack 2\n" + HOST + UP,
        CLEAN.rstrip(),
        struck("G2"),
        workbook(Cables=table(CLEAN.replace("gpu1", "gpu1_x000D_"))),
        workbook(Notes=[[HEAD.strip()]], Cables=table(CLEAN)),
    ],
)
def test_the_cables_are_the_same(sheet):
    assert cables(fabric(sheet)) == CABLES


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        (REFUSED["merge conflict"](CLEAN), "merge conflict"),
        (REFUSED["gzip"](CLEAN), "gzip"),
        (HEAD + HOST + UP.replace(",", "\t"), "in one cell"),
        (HEAD + HOST + UP.replace(",", " "), "in one cell"),
        (HEAD + HOST + "," * 6 + UP, "more cells"),
        (CLEAN.removesuffix(",30m\n"), "cut short"),
        (CLEAN.replace("Length", "Lenght"), "may be the length"),
        (workbook(Cables=[[line] for line in CLEAN.splitlines()]), "headings in one cell"),
        (struck("A3", "B3"), "struck through"),
        (archive("content.xml"), "(ods)"),
        (archive("cabling.csv"), "zip archive"),
        ("<html><table></table></html>", "web page"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 else "",
)
def test_the_cause_is_named(sheet, cause):
    assert cause in refusals(sheet)[0].message
