"""Controls of Qt that take more than a click, each of which prints its value when that changes."""

from PyQt6.QtCore import QDate, QLocale, Qt
from PyQt6.QtWidgets import (
    QApplication,
    QDateEdit,
    QDoubleSpinBox,
    QLabel,
    QListWidget,
    QListWidgetItem,
    QScrollArea,
    QTableWidget,
    QTableWidgetItem,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)


def add(name, widget, signal, value):
    widget.setAccessibleName(name)
    signal.connect(lambda *_: print(f"{name}={value()};", flush=True))
    layout.addWidget(widget)


app = QApplication([])
window = QWidget()
layout = QVBoxLayout(window)

day = QDateEdit(QDate(2020, 1, 31), displayFormat="dd.MM.yyyy")
add("Day", day, day.dateChanged, lambda: day.date().toString("yyyy-MM-dd"))
price = QDoubleSpinBox(locale=QLocale("de_DE"), maximum=5000, value=1.25)
add("Price", price, price.valueChanged, price.value)
extras = QListWidget(maximumHeight=60)
milk = QListWidgetItem("Milk", extras)
milk.setCheckState(Qt.CheckState.Unchecked)
QListWidgetItem("Plain", extras)
add("Extras", extras, extras.itemChanged, lambda: milk.checkState().name)
sheet = QTableWidget(2, 2, maximumHeight=100)
for index, text in enumerate(["one", "two", "three", "four"]):
    sheet.setItem(*divmod(index, 2), QTableWidgetItem(text))
add("Sheet", sheet, sheet.itemChanged, lambda: sheet.item(1, 1).text())
tabs = QTabWidget(maximumWidth=300)
for index in range(12):
    tabs.addTab(QWidget(), f"Page {index}")
add("Tabs", tabs, tabs.currentChanged, tabs.currentIndex)
# While it is hidden and disabled, the viewport of this pane has no states.
pane = QScrollArea(enabled=False)
pane.setWidget(QLabel("Woken"))
tabs.widget(11).setLayout(QVBoxLayout())
tabs.widget(11).layout().addWidget(pane)
tabs.currentChanged.connect(lambda: pane.setEnabled(True))
window.show()
app.exec()
