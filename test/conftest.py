import os
import random

import pytest
from builders import small_world

from rtp_ros.config import load_config
from rtp_ros.sim.world import load_world


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also the soak and the slowest faults")


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not item.config.getoption("--slow"):
        pytest.skip("runs with: ./rtp test -- --slow")


@pytest.fixture(scope="session", autouse=True)
def isolation(tmp_path_factory):
    """No test meets the user's learned state, or another ROS graph."""
    os.environ["RTP_HOME"] = str(tmp_path_factory.mktemp("home"))
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    os.environ["ROS_DOMAIN_ID"] = str(random.SystemRandom().randrange(50, 100))


@pytest.fixture(scope="session")
def config():
    return load_config()


@pytest.fixture
def write(tmp_path):
    def write(text, name="file.yaml"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.fixture
def world(write):
    return lambda **changes: load_world(write(small_world(**changes)))


@pytest.fixture(scope="session")
def loaded(config):
    from rtp_ros.bench.episodes import load_model

    return load_model(config.model)


@pytest.fixture
def pretrained(loaded):
    """The real model, with its shipped adapters."""
    loaded.set_weights(loaded.starting_weights)
    return loaded


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory, config):
    """A folder with a small, random model of another architecture."""
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("tiny")
    tokenizer = transformers.AutoTokenizer.from_pretrained(config.model.name, local_files_only=True)
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    shape = transformers.GPT2Config(vocab_size=len(tokenizer), n_embd=32, n_layer=3, n_head=2)
    transformers.GPT2LMHeadModel(shape).save_pretrained(folder)
    return str(folder)
