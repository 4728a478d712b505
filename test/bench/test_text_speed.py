"""The cost of a text decision. Only what is compared is checked here, and never a time."""

import pytest
from text_builders import SITUATION

from rtp_ros.bench.text_speed import measure
from rtp_ros.llm import language_model


@pytest.mark.long
def test_the_plain_baseline_gives_the_same_scores_and_critiques(text_config, monkeypatch):
    monkeypatch.setattr(language_model, "dtype_on", lambda *_: language_model.torch.float32)
    results = measure(text_config, [SITUATION])
    assert results["summary"]["largest_score_gap_to_plain"] < 0.01
    assert results["summary"]["critiques_same_as_plain"] == 1
    assert len(results["ratios"]) == 5
