"""The order page in a Tauri app, which prints what the page logs."""

import sys
import tempfile
from pathlib import Path

from pytauri import Listener
from pytauri_wheel.lib import builder_factory, context_factory

FORWARD_LOG = "<script>console.log = (text) => __TAURI__.event.emit('said', text)</script>"
CONFIG = """
productName = "order"
version = "0.1.0"
identifier = "org.example.order"
build.frontendDist = "."
app.withGlobalTauri = true
app.windows = [{ title = "Controls", width = 600, height = 640 }]
[[app.security.capabilities]]
identifier = "all"
windows = ["main"]
permissions = ["core:default"]
"""

project = Path(tempfile.mkdtemp())
(project / "Tauri.toml").write_text(CONFIG)
(project / "index.html").write_text(Path("order.html").read_text() + FORWARD_LOG)
app = builder_factory().build(context=context_factory(project), invoke_handler=None)
Listener.listen(app, "said", lambda event: print(event.payload, flush=True))
sys.exit(app.run_return())
