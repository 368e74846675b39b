"""The order form in Qt, which prints what happens to it. The argument names the binding."""

import sys
from importlib import import_module

QtCore = import_module(f"{sys.argv[1]}.QtCore")
QtWidgets = import_module(f"{sys.argv[1]}.QtWidgets")
Qt = QtCore.Qt


def say(*words):
    print(*words, flush=True)


def row(*children):
    layout = QtWidgets.QHBoxLayout()
    for child in children:
        layout.addWidget(child)
    return layout


def button(label, then=lambda: None):
    return QtWidgets.QPushButton(label, clicked=lambda: (say(f"pressed {label};"), then()))


def entry(name, text=""):
    return QtWidgets.QLineEdit(text, textChanged=lambda text: say(f"{name}='{text}';"))


def item(menu, label):
    menu.addAction(label).triggered.connect(lambda: say(f"chose {label};"))


def ask():
    dialog = QtWidgets.QDialog(window, windowTitle="Question")
    dialog.setLayout(row(button("Close Question", dialog.accept)))
    dialog.exec()


def swatch_clicked():
    held = app.keyboardModifiers() & Qt.KeyboardModifier.ControlModifier
    say(f"swatch ctrl={int(bool(held))};")


app = QtWidgets.QApplication(sys.argv[:1])
window = QtWidgets.QMainWindow(windowTitle="Controls")
file = window.menuBar().addMenu("&File")
item(file, "Open")
export = file.addMenu("&Export")
item(export, "As PDF")
item(export, "As Text")
file.addAction("Chord", lambda: say("chord;")).setShortcut("Ctrl+Shift+K")

secret = entry("secret")
secret.setEchoMode(QtWidgets.QLineEdit.EchoMode.Password)
amount = QtWidgets.QSpinBox(minimum=1, maximum=50)
amount.valueChanged.connect(lambda value: say(f"amount={value};"))
volume = QtWidgets.QSlider(Qt.Orientation.Horizontal, maximum=100)
volume.valueChanged.connect(lambda value: say(f"volume={value};"))
fruit = QtWidgets.QComboBox()
fruit.addItems(["Apple", "Apricot", "Banana", "Cherry"])
fruit.currentTextChanged.connect(lambda text: say(f"fruit={text};"))
status = QtWidgets.QLabel("Waiting")
send = button("Send", lambda: status.setText("Sent"))
send.setEnabled(False)
prepare = button("Prepare", lambda: QtCore.QTimer.singleShot(300, lambda: send.setEnabled(True)))
swatch = QtWidgets.QPushButton("Swatch", clicked=swatch_clicked)
swatch.setStyleSheet("background: #f0f; border: none; min-height: 30px; min-width: 90px")
tabs = QtWidgets.QTabWidget()
for name in ("General", "Advanced"):
    tabs.addTab(button(f"Reset {name}"), name)
tabs.currentChanged.connect(lambda index: say(f"tab={index};"))
records = QtWidgets.QListWidget()
records.addItems(f"Record {index}" for index in range(300))
records.itemSelectionChanged.connect(lambda: say(f"selected {records.currentItem().text()};"))

window.setCentralWidget(QtWidgets.QWidget())
form = QtWidgets.QFormLayout(window.centralWidget())
form.addRow("&Title", entry("title", "draft"))
form.addRow("Secret", secret)
form.addRow("Amount", amount)
form.addRow("Volume", volume)
form.addRow("Fruit", fruit)
form.addRow(
    row(
        QtWidgets.QCheckBox("Wrap", toggled=lambda on: say(f"wrap={on};")),
        QtWidgets.QRadioButton("Small", checked=True),
        QtWidgets.QRadioButton("Large", toggled=lambda on: say(f"large={on};")),
    )
)
form.addRow(row(prepare, send, button("Ask", ask), swatch, status))
form.addRow(tabs)
form.addRow(records)
window.show()
app.exec()
