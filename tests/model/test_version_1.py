"""A bank that a user trained with format version 1 must go on giving the same answers."""

from pathlib import Path

import numpy as np

from gpde_app.model.bank import load_bank
from gpde_app.model.model import Model
from gpde_app.profiles.store import load_profile

HERE = Path(__file__).parent
EXPECTED = [-2.111, 2.251, -3.194]  # AU12, as recorded when the bank was made


def test_it_opens_and_reads_stored_faces_as_it_did():
    bank = load_bank(HERE / "version-1.bank")
    profile = load_profile(HERE.parent / "profiles" / "version-1.gpde")
    features = np.array([bank.features(sample.face) for sample in profile.samples])
    assert bank.experts == ("P0", "P1")
    np.testing.assert_allclose(bank.pooled.latent(features)[:, 8], EXPECTED, atol=0.02)
    assert Model(bank, profile).predict(profile.samples[0].face).aus.personal
