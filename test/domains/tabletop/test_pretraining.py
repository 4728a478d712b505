import importlib.util
import itertools
import shutil

import pytest
from builders import DATA, SCENE, stow_all
from commands import rtp

from rtp_ros.domains.tabletop.backends.local import backend_for
from rtp_ros.domains.tabletop.learning.cases import read_cases
from rtp_ros.domains.tabletop.models.policy import all_options
from rtp_ros.domains.tabletop.models.pretrained import Pretrained
from rtp_ros.domains.tabletop.models.starting import SHIPPED
from rtp_ros.domains.tabletop.pretraining.cases import teach_cases
from rtp_ros.domains.tabletop.pretraining.teacher import alignments
from rtp_ros.domains.tabletop.skills.registry import well_formed_actions
from rtp_ros.llm.settings import Model
from rtp_ros.sim import generator


def liked(scene):
    options = all_options(stow_all(scene))
    labels = alignments(stow_all(scene), options)
    return [str(o.action) for o, label in zip(options, labels, strict=True) if label == 1]


def test_the_teacher_moves_the_most_constrained_first_and_clears_a_blocker():
    assert liked(SCENE) == ["pick blue cylinder normally"]
    assert liked(SCENE.moved("red box", "hand")) == ["place red box in small compartment"]
    assert liked(SCENE.moved("red box", "wide")) == ["pick red box normally"]


def test_seeds_for_reporting_tuning_and_pretraining_are_apart():
    ranges = generator.REPORTING_SEEDS, generator.TUNING_SEEDS, generator.PRETRAINING_SEEDS
    assert all(earlier.stop <= later.start for earlier, later in itertools.pairwise(ranges))


def test_an_operators_cases_go_into_the_starting_adapters(config, tmp_path):
    """The sample is what release 0.1 wrote. It must never be regenerated."""
    folder = shutil.copytree(SHIPPED, tmp_path / "own")
    teach_cases(config, folder, read_cases(DATA / "corrections-1.yaml"))
    reflector = backend_for(config.changed(model={"adapters": str(folder)})).reflector()
    scores = {
        str(c.action): c.score for c in reflector.score(stow_all(), well_formed_actions(SCENE))
    }
    assert scores["pick blue cylinder normally"] < 20 < 50 < scores["pick red box normally"]


@pytest.mark.long
def test_pretraining_resumes_to_the_same_adapters(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setenv("RTP_CACHE", str(tmp_path / "cache"))

    def pretrain(name, *more):
        options = ["--model", tiny_model, "--scale", 0.002, "--workers", 1, *more]
        done = rtp("pretrain", *options, "--out", tmp_path / name)
        assert done.returncode == 0, done.stderr
        files = sorted((tmp_path / name).rglob("*.safetensors"))
        return done.stdout, [file.read_bytes() for file in files]

    first_log, first = pretrain("first")
    (work,) = tmp_path.glob("cache/pretraining/*")
    shutil.rmtree(work / "reflector")
    (work / "trials-1.pickle").unlink()
    on_ray = ["--ray", "local"] if importlib.util.find_spec("ray") else []
    second_log, second = pretrain("second", *on_ray)
    assert "policy: step" in first_log
    assert "policy: step" not in second_log
    assert len(first) == 3
    assert first == second
    assert Pretrained(Model(name=tiny_model, adapters=str(tmp_path / "second"))).starting.folder
