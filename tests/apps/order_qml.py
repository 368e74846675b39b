"""Shows order.qml. The argument names the binding."""

import os
import sys
from importlib import import_module

QtGui = import_module(f"{sys.argv[1]}.QtGui")
QtQml = import_module(f"{sys.argv[1]}.QtQml")

app = QtGui.QGuiApplication(sys.argv[:1])
engine = QtQml.QQmlApplicationEngine("order.qml")
app.exec()
# With accessibility on, Qt 6.4 crashes as it destroys this window.
os._exit(0)
