import os
import signal
import sys
from pathlib import Path

import pytest

import glass_gui

sys.path.append(str(Path(__file__).parents[3] / "adapters/http/tests/api"))
from serving import REST, TIMEOUT, TOKEN, serving

pytest_plugins = ["pytester"]


def pytest_configure(config):
    config.addinivalue_line("markers", "channels(*names): where `launch` runs apps; default both")


def pytest_generate_tests(metafunc):
    if "glass_remote" in metafunc.fixturenames:
        marker = metafunc.definition.get_closest_marker("channels")
        names = marker.args if marker else ("local", "remote")
        metafunc.parametrize("glass_remote", names, indirect=True)


@pytest.fixture
def glass_remote(request):
    if request.param == "remote":
        return glass_gui.connect(request.getfixturevalue("server_url"), TOKEN)


@pytest.fixture(scope="session")
def server_url(tmp_path_factory):
    """A server that cannot see the tests' folders, so that a file has to travel to be seen."""
    home, hidden = tmp_path_factory.mktemp("server"), tmp_path_factory.getbasetemp()
    apart = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", hidden, "--bind", home, home]
    with serving([*apart, *REST], home) as server:
        pid = server.process.pid
        inner = int(Path(f"/proc/{pid}/task/{pid}/children").read_text())
        yield f"http://127.0.0.1:{server.port}"
        # bwrap passes no signal on.
        os.kill(inner, signal.SIGTERM)
        server.process.wait(TIMEOUT)


@pytest.fixture(scope="session")
def form():
    """The command of the app under test."""
    return ["/usr/bin/python3", str(Path(__file__).with_name("form.py"))]


@pytest.fixture
def app(launch, form):
    return launch(form)


@pytest.fixture(autouse=True)
def plain_settings(monkeypatch):
    for name in ("CI", "GLASS_UPDATE_SNAPSHOTS", "GLASS_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
