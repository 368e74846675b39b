from pathlib import Path

import pytest

pytest_plugins = ["pytester"]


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
