"""A Qt app in the tray, which has no window until its icon is clicked."""

from PyQt6.QtCore import Qt, QUrl
from PyQt6.QtGui import QDesktopServices, QIcon, QPixmap
from PyQt6.QtWidgets import QApplication, QMenu, QPushButton, QSystemTrayIcon, QWidget


def say(what):
    print(f"{what};", flush=True)


def list_recent():
    recent.clear()
    recent.addAction("my_notes.txt").triggered.connect(lambda: say("chose my_notes.txt"))


app = QApplication(["Player"])
app.setQuitOnLastWindowClosed(False)
window = QWidget()
QPushButton("Hide", window).clicked.connect(window.hide)
picture = QPixmap(16, 16)
picture.fill(Qt.GlobalColor.red)
icon = QSystemTrayIcon(QIcon(picture), toolTip="Stopped")
icon.activated.connect(lambda _: window.show())

menu = QMenu()
shuffle = menu.addAction("&Shuffle")
shuffle.setCheckable(True)
shuffle.toggled.connect(lambda is_on: icon.setToolTip(f"Shuffle is {is_on}"))
menu.addAction("Eject").setEnabled(False)
recent = menu.addMenu("Recent")
recent.aboutToShow.connect(list_recent)
menu.addAction("Announce").triggered.connect(lambda: icon.showMessage("Now playing", "Track 1"))
menu.addAction("Help").triggered.connect(
    lambda: QDesktopServices.openUrl(QUrl("http://localhost/help"))
)
menu.addAction("Quit").triggered.connect(app.quit)
icon.setContextMenu(menu)
icon.show()
app.exec()
