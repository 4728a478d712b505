"""The tree of cached prompts, against one plain forward pass for each prompt."""

import random

import pytest
import torch
from text_builders import exact_model

from rtp_ros.llm.prefix_tree import PrefixTree, forks
from rtp_ros.support.errors import ErrorCode, TaskError


@pytest.mark.parametrize("architecture", ["tiny_model", "tiny_llama"])
@torch.no_grad()
def test_each_prompt_is_read_as_if_alone_while_branches_come_and_go(architecture, request):
    network, rng = exact_model(request.getfixturevalue(architecture)).network, random.Random(0)
    tree, sizes = PrefixTree(network), []

    def tokens(count):
        return tuple(rng.randrange(1000) for _ in range(count))

    trunks = [tokens(30), tokens(30)]
    for _ in range(12):
        prompts = [rng.choice(trunks)[: rng.randint(10, 30)] + tokens(25) for _ in range(2)]
        prompts += [prompts[0][:-3], prompts[0]]
        alone = [network.get_decoder()(torch.tensor([p])).last_hidden_state[0, -1] for p in prompts]
        assert torch.allclose(tree.states(prompts), torch.stack(alone), atol=1e-4)
        sizes.append(len(tree._nodes))
    assert sizes != sorted(sizes), "nothing was pruned"


def test_shared_and_known_tokens_are_computed_once(tiny_llama):
    network, read = exact_model(tiny_llama).network, []
    tree, embeddings = PrefixTree(network), network.get_input_embeddings()
    with embeddings.register_forward_hook(lambda _, ids, __: read.append(ids[0].numel())):
        for prompts in ([(5, 6, 7), (5, 6, 8)], [(5, 6)], [(5, 6, 8, 9)]):
            tree.states(prompts)
    assert read == [4, 1]


def test_a_prompt_beyond_the_models_length_is_refused(tiny_model):
    with pytest.raises(TaskError, match=r"1025 tokens.*at most 1024") as raised:
        PrefixTree(exact_model(tiny_model).network).states([(7,) * 1025])
    assert raised.value.code == ErrorCode.MODEL_UNUSABLE


def test_forks_are_where_lines_part_ways():
    assert forks([(1, 2, 3), (1, 2, 4), (1, 5, 6)]) == {(1,): (2, 5), (1, 2): (3, 4)}
