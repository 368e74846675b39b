"""Qt widgets that change without saying so, or share their objects. The argument is the binding."""

import sys
from importlib import import_module

QtCore = import_module(f"{sys.argv[1]}.QtCore")
QtWidgets = import_module(f"{sys.argv[1]}.QtWidgets")


def say(*words):
    print(*words, flush=True)


def add_tab():
    table = QtWidgets.QTableWidget(1, 1)
    table.setItem(0, 0, QtWidgets.QTableWidgetItem(f"Cell of tab {tabs.count()}"))
    tabs.setCurrentIndex(tabs.addTab(table, f"Tab {tabs.count()}"))
    add.setToolTip(f"{tabs.count()} tabs")


app = QtWidgets.QApplication(sys.argv[:1])
window = QtWidgets.QMainWindow()
edit = window.menuBar().addMenu("Edit")
context = QtWidgets.QMenu(window)
for name in ("Undo", "Copy", "Select All"):
    edit.addAction(name).triggered.connect(lambda _=False, name=name: say(f"chose {name};"))
context.addActions(edit.actions()[:0:-1])
target = QtWidgets.QLabel("Target")
target.setContextMenuPolicy(QtCore.Qt.ContextMenuPolicy.CustomContextMenu)
target.customContextMenuRequested.connect(lambda at: context.exec(target.mapToGlobal(at)))
add = QtWidgets.QPushButton("Add", toolTip="0 tabs")
add.clicked.connect(add_tab)
city = QtWidgets.QComboBox(editable=True)
city.addItems(["Oslo", "Lima"])
city.editTextChanged.connect(lambda text: say(f"city={text};"))
tabs = QtWidgets.QTabWidget()

window.setCentralWidget(QtWidgets.QWidget())
form = QtWidgets.QFormLayout(window.centralWidget())
for widget in (add, target, tabs):
    form.addRow(widget)
form.addRow("City", city)
window.show()
app.exec()
