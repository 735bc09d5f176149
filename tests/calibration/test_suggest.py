import pytest

from gpde_app.calibration import suggest
from gpde_app.model.model import Model
from tests.faces import demo_frames, demo_profile, shipped_bank

SCENES = "rest", "happiness", None, "surprise"


@pytest.mark.parametrize("candidates", [1000, 16])
def test_it_suggests_one_frame_of_each_face_that_the_profile_lacks(monkeypatch, candidates):
    monkeypatch.setattr(suggest, "_MAX_CANDIDATES", candidates)
    model = Model(shipped_bank(), demo_profile(("rest",)))
    numbers = suggest.suggest_frames(model, demo_frames(SCENES, each=12), count=2)
    assert sorted(SCENES[(number - 1) // 12] for number in numbers) == ["happiness", "surprise"]


def test_a_video_without_a_face_has_nothing_to_teach():
    assert suggest.suggest_frames(Model(shipped_bank()), demo_frames([None], each=2)) == []
