import numpy as np
import pytest
import torch

from rtp_ros.learning import behavior
from rtp_ros.learning.meta_training import Source, meta_train, sources
from rtp_ros.llm import meaning
from rtp_ros.support.kinds import named_kinds


def test_it_learns_to_look_past_what_no_rule_is_about():
    """Four of the states' numbers tell the categories apart, and the others are noise."""
    generator, names = torch.Generator().manual_seed(0), [f"thing {n:03}" for n in range(400)]
    kinds = torch.arange(400) % 4
    states = [torch.randn(400, 8, generator=generator) for _ in range(3)]
    states[0][:, :4] += 2.5 * torch.eye(4)[kinds]
    source = Source(names[:200], [names[kind:200:4] for kind in range(4)])

    def separation(steps):
        found = meta_train([source], lambda _: [own[:200] for own in states], steps=steps)
        projection = {key: value.float().numpy() for key, value in found.items()}
        unseen = meaning.projected(torch.cat(states, dim=1)[200:].numpy(), projection)
        same = (kinds[200:, None] == kinds[200:]).numpy()
        return (unseen @ unseen.T)[same].mean() - (unseen @ unseen.T)[~same].mean()

    assert separation(100) > 1.2 * separation(0)


def test_every_listed_kind_has_a_prototype(config):
    prototypes = meaning.shared(config.model).prototypes
    assert set(prototypes) == set(named_kinds())
    assert np.linalg.norm(list(prototypes.values()), axis=1) == pytest.approx(1, abs=0.01)


@pytest.mark.long
def test_it_sees_no_name_that_is_tuned_or_reported_on():
    reported = {thing.name for thing in behavior.things() if thing.fold != "train"}
    trained = {name for source in sources() for name in source.names}
    assert len(reported) > 900 and len(trained) > 2000
    assert not reported & trained
