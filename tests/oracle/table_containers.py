"""Writes one synthetic table in the containers that need libraries of their own.

usage: python tests/oracle/table_containers.py    needs openpyxl, xlwt, odfpy and pyarrow

In the workbooks each patient's cell is merged over two rows, a column and the last two rows are hidden,
and a title is merged across the top. visible.csv is what their user sees.
"""

from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import xlwt
from odf import opendocument, table, text

FOLDER = Path(__file__).parent.parent / "fixtures" / "tables" / "containers"
TITLE = "Synthetic audit"
NAMES = ["patient", "image", "label", "outcome"]
ROWS = [[f"P{at // 2}", f"im{at}.png", at % 2, int(at % 3 == 0)] for at in range(12)]
SCORES = [0.81, 0.32, 0.55, 0.47, 0.12, 0.66, 0.93, 0.25, 0.38, 0.71, 0.99, 0.01]
VISIBLE = 10
HIDDEN_COLUMN = 2


def write_xlsx() -> None:
    book = openpyxl.Workbook()
    sheet = book.active
    for row in [[TITLE], NAMES, *ROWS]:
        sheet.append(row)
    sheet.merge_cells("A1:D1")
    for at in range(0, len(ROWS), 2):
        sheet.merge_cells(f"A{at + 3}:A{at + 4}")
    for at in range(VISIBLE, len(ROWS)):
        sheet.row_dimensions[at + 3].hidden = True
    sheet.column_dimensions["ABCD"[HIDDEN_COLUMN]].hidden = True
    book.save(FOLDER / "truth.xlsx")


def write_xls() -> None:
    book = xlwt.Workbook()
    sheet = book.add_sheet("Audit")
    sheet.write_merge(0, 0, 0, 3, TITLE)
    for column, name in enumerate(NAMES):
        sheet.write(1, column, name)
    for at, row in enumerate(ROWS):
        if at % 2 == 0:
            sheet.write_merge(at + 2, at + 3, 0, 0, row[0])
        for column in range(1, len(NAMES)):
            sheet.write(at + 2, column, row[column])
        sheet.row(at + 2).hidden = at >= VISIBLE
    sheet.col(HIDDEN_COLUMN).hidden = True
    book.save(FOLDER / "truth.xls")


def ods_cell(value: str | int, **spans: int) -> table.TableCell:
    kind = {"valuetype": "float", "value": value} if isinstance(value, int) else {"valuetype": "string"}
    cell = table.TableCell(**kind, **spans)
    cell.addElement(text.P(text=str(value)))
    return cell


def write_ods() -> None:
    sheet = table.Table(name="Audit")
    for column in range(len(NAMES)):
        sheet.addElement(table.TableColumn(visibility="collapse" if column == HIDDEN_COLUMN else "visible"))
    rows = [[ods_cell(TITLE, numbercolumnsspanned=4)], [ods_cell(name) for name in NAMES]]
    for at, row in enumerate(ROWS):
        patient = table.CoveredTableCell() if at % 2 else ods_cell(row[0], numberrowsspanned=2)
        rows.append([patient, *map(ods_cell, row[1:])])
    for at, cells in enumerate(rows):
        row = table.TableRow(visibility="filter" if at >= VISIBLE + 2 else "visible")
        for cell in cells:
            row.addElement(cell)
        sheet.addElement(row)
    book = opendocument.OpenDocumentSpreadsheet()
    book.spreadsheet.addElement(sheet)
    book.save(str(FOLDER / "truth.ods"))


def write_scores() -> None:
    images = [row[1] for row in ROWS]
    lines = [f"{image},{score}\n" for image, score in zip(images, SCORES, strict=True)]
    (FOLDER / "scores.csv").write_text("image,score\n" + "".join(lines))
    plain = pa.table({"image": images, "score": pa.array(SCORES, pa.float32())})
    pq.write_table(plain, FOLDER / "scores.parquet")
    pq.write_table(plain, FOLDER / "zstd.parquet", compression="zstd")
    lists = pa.table({"image": images, "scores": [[{"label": "positive", "score": score}] for score in SCORES]})
    pq.write_table(lists, FOLDER / "lists.parquet", compression="gzip")


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    visible = [f"{patient},{image},{outcome}\n" for patient, image, _, outcome in ROWS[:VISIBLE]]
    (FOLDER / "visible.csv").write_text("patient,image,outcome\n" + "".join(visible))
    write_xlsx()
    write_xls()
    write_ods()
    write_scores()
