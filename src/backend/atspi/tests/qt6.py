"""A Qt 6 window that names, in its title, the last thing that happened to it."""

from PyQt6 import QtCore, QtWidgets

app = QtWidgets.QApplication([])
window = QtWidgets.QWidget(windowTitle="ready")
side = QtWidgets.QComboBox()
side.addItems(["Left", "Middle", "Right"])
side.textActivated.connect(window.setWindowTitle)
target = QtWidgets.QLabel("Target")
target.setContextMenuPolicy(QtCore.Qt.ContextMenuPolicy.ActionsContextMenu)
target.addAction("Inspect").triggered.connect(lambda: window.setWindowTitle("Inspect"))
column = QtWidgets.QVBoxLayout(window)
for widget in (side, target, QtWidgets.QTableWidget(10_000, 100)):
    column.addWidget(widget)
window.move(120, 80)
window.show()
app.exec()
