"""The last stage of pretraining: an operator's cases go into the folder of starting adapters."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.learning.cases import Case
from rtp_ros.domains.tabletop.learning.targets import fitted, targets_of
from rtp_ros.domains.tabletop.learning.trials import trials_of
from rtp_ros.domains.tabletop.models.learned import Learned
from rtp_ros.domains.tabletop.models.starting import HEADS_FILE, PRIOR_FILE, load_prior
from rtp_ros.learning import head
from rtp_ros.llm import meaning
from rtp_ros.support.files import write_whole


def teach_cases(config: Config, folder: Path, cases: Sequence[Case]) -> None:
    """Writes the starting heads, which are fitted as a deployment's are. No cases give none."""
    (folder / HEADS_FILE).unlink(missing_ok=True)
    if trials := trials_of([case.experience(number) for number, case in enumerate(cases)]):
        learned = Learned(meaning.shared(config.model, config.learning.meaning))
        found = fitted(targets_of(trials, None), load_prior(folder / PRIOR_FILE), learned)
        write_whole(folder / HEADS_FILE, head.saved(found.heads))
