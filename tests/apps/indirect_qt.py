"""Controls of Qt whose middle does not do what is asked of them. The argument is the binding."""

import sys
from importlib import import_module

core, widgets = (import_module(f"{sys.argv[1]}.{name}") for name in ("QtCore", "QtWidgets"))


def say(what):
    print(f"{what};", flush=True)


def add(menu, name):
    menu.addAction(name).triggered.connect(lambda: say(f"chose {name}"))


def load_later():
    recent.clear()
    recent.addAction("Loading").setEnabled(False)
    core.QTimer.singleShot(1200, lambda: (recent.clear(), add(recent, "notes.txt")))


class Refilling(widgets.QMenu):
    def mouseReleaseEvent(self, event):
        """Replaces its item just before that would run."""
        if self.actionAt(event.pos()):
            self.clear()
            add(self, "Printer")


class Completing(widgets.QStyledItemDelegate):
    def createEditor(self, parent, option, index):
        editor = Editor(parent)
        editor.setCompleter(widgets.QCompleter(["threescore"], editor))
        return editor


class Editor(widgets.QLineEdit):
    def keyPressEvent(self, event):
        """Has Return only close the list of completions."""
        if event.text() == "\r" and self.completer().popup().isVisible():
            self.completer().popup().hide()
        else:
            super().keyPressEvent(event)


app = widgets.QApplication([])
app.setStyleSheet("QMenu { menu-scrollable: 1 }")
window = widgets.QWidget()
layout = widgets.QVBoxLayout(window)
bar = widgets.QMenuBar()
layout.setMenuBar(bar)
recent = bar.addMenu("File").addMenu("Recent")
recent.aboutToShow.connect(load_later)
fonts = bar.addMenu("Fonts")
for index in range(90):
    add(fonts, f"Font {index}")
devices = Refilling("Devices")
add(devices, "Printer")
bar.addMenu(devices)

modes = widgets.QToolButton.ToolButtonPopupMode
for name, mode in [
    ("Send", modes.MenuButtonPopup),
    ("Back", modes.DelayedPopup),
    ("More", modes.InstantPopup),
]:
    button = widgets.QToolButton(text=name, popupMode=mode)
    button.setMenu(widgets.QMenu(button))
    add(button.menu(), f"{name} later")
    button.clicked.connect(lambda _, name=name: say(f"ran {name}"))
    layout.addWidget(button)

label = widgets.QLabel(
    'See the <a href="terms">terms</a>, our <a href="rules">house rules</a> '
    'and <a href="prices">prices</a>'
)
label.linkActivated.connect(lambda link: say(f"opened {link}"))
layout.addWidget(label)
misnamed = widgets.QPushButton("Proceed", accessibleName="Go on to the payment")
misnamed.clicked.connect(lambda: say("ran Proceed"))
layout.addWidget(misnamed)
layout.addWidget(widgets.QPlainTextEdit("Dear Ada", maximumHeight=50))

sheet = widgets.QTableWidget(1, 2, editTriggers=widgets.QTableWidget.EditTrigger.AllEditTriggers)
for column, text in enumerate(["one", "two"]):
    sheet.setItem(0, column, widgets.QTableWidgetItem(text))
sheet.setItemDelegate(delegate := Completing())
sheet.itemChanged.connect(lambda item: say(f"cell={item.text()}"))
layout.addWidget(sheet)
window.show()
app.exec()
