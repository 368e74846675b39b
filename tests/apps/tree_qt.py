"""A tree view that prints what is clicked. The argument is Qt's major version."""

import importlib
import sys

widgets = importlib.import_module(f"PyQt{sys.argv[1]}.QtWidgets")

app = widgets.QApplication([])
tree = widgets.QTreeWidget()
tree.setHeaderLabels(["Name", "Stock"])
for group, names in {"Fruit": ["Apple", "Pear"], "Roots": ["Beet"]}.items():
    parent = widgets.QTreeWidgetItem(tree, [group, "some"])
    for name in names:
        widgets.QTreeWidgetItem(parent, [name, "some"])
tree.itemClicked.connect(lambda item: print("clicked", item.text(0)))
window = widgets.QWidget()
widgets.QVBoxLayout(window).addWidget(tree)
window.show()
app.exec()
