"""Shared fixtures, the tiers of tests, and how two workers divide them."""

import contextlib
import os
import random
import socket

import pytest
from builders import small_world

from rtp_ros.config.schema import load_config
from rtp_ros.sim.world import load_world

DOMAINS = range(50, 100)
REAL_TIME = "real_time"
BACKGROUND_NICENESS = 3
MODEL_FIXTURES = {"pretrained", "reader", "tiny_model", "tiny_llama"}


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also the long tests, as CI does")
    parser.addoption("--slow", action="store_true", help="--all, the soak and the slowest faults")


def pytest_configure():
    # A generated message reads this on import. It then refuses a field of the wrong type, on
    # which a node would otherwise abort in C.
    os.environ.setdefault("ROS_PYTHON_CHECK_FIELDS", "1")


def runs_long_tests(config):
    """They also run when tests are chosen by path, by keyword or by marker."""
    by_path = config.args_source == pytest.Config.ArgsSource.ARGS
    return by_path or any(map(config.getoption, ("--all", "--slow", "-k", "-m")))


@pytest.hookimpl(tryfirst=True)  # pytest-xdist reads the groups in the same hook
def pytest_collection_modifyitems(config, items):
    """Skips the tiers that were not asked for, and hands out the longest groups first.

    The real-time tests form one group, so that two stacks never compete for the cores. The other
    tests are grouped by file, so that a module's fixtures are built once.
    """
    skips = {}
    if not runs_long_tests(config):
        skips["long"] = pytest.mark.skip(reason="runs with: ./rtp test --all")
    if not config.getoption("--slow"):
        skips["slow"] = pytest.mark.skip(reason="runs with: ./rtp test -- --slow")

    groups = {REAL_TIME: []}
    for item in items:
        for tier, skip in skips.items():
            if item.get_closest_marker(tier):
                item.add_marker(skip)
        name = (
            REAL_TIME
            if item.get_closest_marker(REAL_TIME)
            else f"{item.path.parent.name}.{item.path.stem}"
        )
        item.add_marker(pytest.mark.xdist_group(name))
        groups.setdefault(name, []).append(item)
    first = groups.pop(REAL_TIME)
    rest = sorted(groups.values(), key=lambda group: sum(map(rough_cost, group)), reverse=True)
    items[:] = [item for group in (first, *rest) for item in group]


def rough_cost(item):
    """Estimates a test's duration in seconds, only well enough to order the groups."""
    if item.get_closest_marker("skip"):
        return 0
    if item.get_closest_marker("long") or item.get_closest_marker("slow"):
        return 60
    if MODEL_FIXTURES & set(item.fixturenames):
        return 3
    return 2 if "config" in item.fixturenames else 0.1


def pytest_runtest_setup(item):
    """Lowers a worker's priority while it only computes, so that it cannot starve a stack.

    A priority cannot be raised again, which is why the real-time group is handed out first.
    """
    if hasattr(item.config, "workerinput") and not item.get_closest_marker(REAL_TIME):
        os.nice(max(0, BACKGROUND_NICENESS - os.nice(0)))


@contextlib.contextmanager
def free_domain():
    """Reserves a ROS domain against every other worker and run of these tests on the machine.

    The reservation is the name of an abstract socket, which the kernel frees even after a kill.
    """
    for domain in random.SystemRandom().sample(DOMAINS, len(DOMAINS)):
        with socket.socket(socket.AF_UNIX) as reservation:
            try:
                reservation.bind(f"\0rtp_ros-test-domain-{domain}")
            except OSError:
                continue
            yield domain
            return
    pytest.exit(f"other runs of the tests hold all {len(DOMAINS)} of their ROS domains")


@pytest.fixture(scope="session", autouse=True)
def isolation(tmp_path_factory):
    """No test meets the user's learned state, or another ROS graph."""
    os.environ["RTP_HOME"] = str(tmp_path_factory.mktemp("home"))
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    with free_domain() as domain:
        os.environ["ROS_DOMAIN_ID"] = str(domain)
        yield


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
def reader(config):
    """The shipped instruction reader."""
    from rtp_ros.domains.tabletop.backends.reader import reader_for

    return reader_for(config)


@pytest.fixture(scope="session")
def pretrained(config):
    """The real model, with its shipped adapters."""
    from rtp_ros.bench.episodes import load_model

    return load_model(config.model)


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


@pytest.fixture(scope="session")
def tiny_llama(tmp_path_factory, config):
    """The same with the shipped model's architecture, tied embeddings and a chat template."""
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("llama")
    tokenizer = transformers.AutoTokenizer.from_pretrained(config.model.name, local_files_only=True)
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2}
    shape = transformers.LlamaConfig(
        vocab_size=len(tokenizer),
        num_attention_heads=2,
        tie_word_embeddings=True,
        initializer_range=0.2,
        **sizes,
    )
    transformers.LlamaForCausalLM(shape).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def text_config(config, tiny_llama):
    """The text domain on a random model, with no critique and no meaning encoder."""
    config = config.changed(text={"critiques": "none"}, learning={"meaning": False})
    return config.changed(domain="text", model={"name": tiny_llama})
