"""Shows order.qml. The argument names the binding."""

import sys
from importlib import import_module

QtGui = import_module(f"{sys.argv[1]}.QtGui")
QtQml = import_module(f"{sys.argv[1]}.QtQml")

app = QtGui.QGuiApplication(sys.argv[:1])
engine = QtQml.QQmlApplicationEngine("order.qml")
app.exec()
del engine
