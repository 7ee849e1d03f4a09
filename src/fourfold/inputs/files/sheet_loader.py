"""The program that `sheets.load_sheets` runs: a workbook in, its sheets out as one pickle.

The arguments name the sheets to load. Without any, it loads the visible ones. It imports nothing
of Fourfold's, so that it starts in a moment.
"""

import gc
import io
import pickle
import sys

DAMAGED = 3  # exit statuses
TOO_LARGE = 4


def main(wanted: list[str]) -> int:
    import python_calamine as calamine

    gc.disable()  # millions of cells, and none of them garbage
    sheets = {}
    try:
        book = calamine.load_workbook(io.BytesIO(sys.stdin.buffer.read()))
        is_hidden = {
            sheet.name: sheet.visible != calamine.SheetVisibleEnum.Visible
            for sheet in book.sheets_metadata
            if sheet.typ == calamine.SheetTypeEnum.WorkSheet
        }
        for name, hidden in is_hidden.items():
            if name not in wanted and (wanted or hidden):
                continue
            try:
                sheet = book.get_sheet_by_name(name, load_merged_cells=True)
                merged = sheet.merged_cell_ranges
            except calamine.MergedCellsNotSupported:
                sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
            top, left = sheet.start or (0, 0)
            cells = sheet.to_python(preserve_errors=True, empty_as_none=True)
            rows = {i: row for i, row in enumerate(cells, top) if row.count(None) < len(row)}
            sheets[name] = {"rows": rows, "left": left, "merged": merged}
            del sheet, cells
    except BaseException as error:  # damage surfaces as almost any error, or as a Rust panic
        is_too_large = isinstance(error, MemoryError) or "limit exceeded" in str(error)
        return TOO_LARGE if is_too_large else DAMAGED
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:
        pickler = pickle.Pickler(output)
        pickler.fast = True  # no memo of the objects written
        pickler.dispatch_table = {calamine.CellError: lambda _: (float, ("nan",))}
        pickler.dump((is_hidden, sheets))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
