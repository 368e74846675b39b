"""A form that misleads clicks and keys, in Qt. `hazards.rs` describes the argument."""

import json
import sys
import time

from PyQt6.QtCore import QEvent, QObject, Qt, QTimer
from PyQt6.QtGui import QShortcut
from PyQt6.QtWidgets import (
    QApplication,
    QCheckBox,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QWidget,
)


def say(name, what):
    print(f"{name}: {what}", flush=True)


class Chat(QPlainTextEdit):
    def keyPressEvent(self, event):
        if event.key() == Qt.Key.Key_Return:
            say("chat", "sent")
        else:
            super().keyPressEvent(event)


class Spy(QObject):
    def eventFilter(self, widget, event):
        if event.type() == QEvent.Type.Enter and widget in specs:
            delete.setVisible(specs[widget]["reveals"])
            delete.move(widget.mapTo(window, widget.rect().center()) - delete.rect().center())
        elif event.type() == QEvent.Type.MouseButtonDblClick:
            say("pointer", "double click")
        elif event.type() == QEvent.Type.MouseButtonPress and widget is toast:
            say("toast", "pressed")
        return False


def react(spec, what):
    say(spec["name"], what)
    time.sleep(spec["slow_ms"] / 1000)
    if spec["toast"] and spec["kind"] in ("button", "check"):
        toast.setGeometry(*spec["toast"])
        toast.show()
        timer.start(200)


def edited(spec, text):
    react(spec, json.dumps(text))
    if spec["steals"] and len(text) == 3:
        sink.setFocus()


def make(spec, parent):
    name = spec["name"]
    if spec["kind"] == "button":
        widget = QPushButton(name, parent)
        widget.clicked.connect(lambda: react(spec, "clicked"))
    elif spec["kind"] == "check":
        widget = QCheckBox(name, parent)
        widget.toggled.connect(lambda on: react(spec, json.dumps(on)))
    elif spec["kind"] == "field":
        widget = QLineEdit(parent)
        widget.textChanged.connect(lambda text: edited(spec, text))
    else:
        widget = Chat(parent)
        widget.textChanged.connect(lambda: react(spec, json.dumps(widget.toPlainText())))
    widget.setAccessibleName(name)
    widget.setGeometry(*spec["box"])
    widget.installEventFilter(spy)
    return widget


app = QApplication([])
window, content, spy = QWidget(), QWidget(), Spy()
window.setFixedSize(460, 400)
content.setFixedSize(420, 300)
pane = QScrollArea(window)
pane.setGeometry(0, 220, 460, 120)
pane.setWidget(content)
sink = QLineEdit(window)
sink.setGeometry(10, 350, 200, 36)
sink.textChanged.connect(lambda text: say("sink", text))
specs = {make(it, content if it["is_clipped"] else window): it for it in json.loads(sys.argv[1])}
delete = QPushButton("Delete", window)
delete.resize(60, 36)
delete.clicked.connect(lambda: say("delete", "clicked"))
delete.hide()
toast = QLabel("Saved", window)
toast.setAutoFillBackground(True)
toast.installEventFilter(spy)
toast.hide()
timer = QTimer(singleShot=True, timeout=toast.hide)
QShortcut("F9", window, lambda: print("mark", flush=True))
window.show()
app.exec()
