"""A table, empty at first, that sorts by the header that is clicked and prints its name.

The arguments are Qt's major version, and `pixels` for a table that does not scroll by columns.
"""

import importlib
import sys

widgets = importlib.import_module(f"PyQt{sys.argv[1]}.QtWidgets")
COLUMNS = ["Item", "Qty", "Price", "Tax", "Sum", "Note"]


def add():
    row = table.rowCount()
    table.insertRow(row)
    for column, name in enumerate(COLUMNS):
        table.setItem(row, column, widgets.QTableWidgetItem(f"{name} {row + 1}"))


def sort(column):
    table.sortItems(column)
    print(f"clicked {COLUMNS[column]};", flush=True)


app = widgets.QApplication([])
table = widgets.QTableWidget(0, len(COLUMNS))
table.setHorizontalHeaderLabels(COLUMNS)
if "pixels" in sys.argv:
    table.setHorizontalScrollMode(table.ScrollMode.ScrollPerPixel)
table.horizontalHeader().sectionClicked.connect(sort)
window = widgets.QWidget()
layout = widgets.QVBoxLayout(window)
layout.addWidget(widgets.QPushButton("Add", clicked=add))
layout.addWidget(table)
window.setFixedSize(380, 240)
window.show()
app.exec()
