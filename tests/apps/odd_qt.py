"""A Qt window with two tabbed docks, and a table in a text.

Its title gains a star on a key, with no event and no pixel changed.
"""

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QApplication, QComboBox, QDockWidget, QLabel, QMainWindow, QTextEdit


class Editor(QMainWindow):
    def keyPressEvent(self, _):
        self.setWindowModified(True)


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
editor.show()
app.exec()
