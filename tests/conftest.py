import os
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("GPDE_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("GPDE_DATA")
    if not folder:
        pytest.skip("needs real faces: set GPDE_DATA")
    return Path(folder)
