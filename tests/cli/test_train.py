import pytest

from gpde_app import GpdeError
from gpde_app.cli.train import SHIPPED
from tests.lab import gpde


def test_other_features_do_not_replace_the_shipped_bank_unasked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GPDE_DATA", raising=False)
    SHIPPED.parent.mkdir()
    SHIPPED.touch()
    with pytest.raises(GpdeError, match="--overwrite"):
        gpde("train", "--features", "paper")
