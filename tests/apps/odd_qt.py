"""A Qt window with two tabbed docks, a table in a text, and a field that ignores Ctrl+A.

Its title gains a star on a key, with no event and no pixel changed.
"""

import sys

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QKeySequence
from PyQt6.QtWidgets import (
    QApplication,
    QComboBox,
    QDockWidget,
    QLabel,
    QLineEdit,
    QMainWindow,
    QTextEdit,
)


class Editor(QMainWindow):
    def keyPressEvent(self, _):
        self.setWindowModified(True)


class Command(QLineEdit):
    def keyPressEvent(self, event):
        if not event.matches(QKeySequence.StandardKey.SelectAll):
            super().keyPressEvent(event)


app = QApplication([])
editor = Editor(windowTitle="Notes[*]")
text = QTextEdit("<table><tr><td>One<td>Two</table>", focusPolicy=Qt.FocusPolicy.NoFocus)
editor.setCentralWidget(text)
editor.addToolBar("History").addWidget(QComboBox(focusPolicy=Qt.FocusPolicy.NoFocus))
docks = [QDockWidget(name) for name in ["Back", "Front"]]
for dock in docks:
    dock.setWidget(QLabel(f"In {dock.windowTitle()}"))
    editor.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, dock)
editor.tabifyDockWidget(*docks)
if "command" in sys.argv:
    editor.setCentralWidget(Command("ls"))
editor.show()
app.exec()
