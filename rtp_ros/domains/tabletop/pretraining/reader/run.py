"""All of `rtp pretrain --reader`: the parser, and then the matcher of names."""

from __future__ import annotations

import hashlib
import itertools
import json
from collections.abc import Callable, Sequence
from pathlib import Path

import safetensors.torch
import torch

from rtp_ros.domains.tabletop.models import name_matcher, parser
from rtp_ros.domains.tabletop.pretraining.reader.alfred import Record
from rtp_ros.domains.tabletop.pretraining.reader.curriculum import Curriculum
from rtp_ros.domains.tabletop.pretraining.reader.matcher import known_pairs, train_matcher
from rtp_ros.domains.tabletop.pretraining.reader.names import read_names
from rtp_ros.domains.tabletop.pretraining.reader.parser import STEPS, train
from rtp_ros.llm.settings import READER_MODEL, Model
from rtp_ros.support.files import write_whole
from rtp_ros.support.paths import cache_folder

_COMMONEST_TOKENS = 6000
"""Words that are rarer than these stand in for what nobody taught the parser."""


def pretrain_reader(
    settings: Model,
    folder: Path,
    records: Sequence[Record],
    seed: int,
    scale: float,
    progress: Callable[[str], None],
) -> None:
    """Trains a reader, and writes it to `folder`. Repeating an interrupted call resumes it."""
    torch.manual_seed(seed)
    names, network = read_names(), parser.ParserNetwork(settings)
    tokens = network.tokenizer.convert_ids_to_tokens(range(_COMMONEST_TOKENS, 30_000))
    curriculum = Curriculum(names, [token for token in tokens if token.isalpha()], records, seed)
    steps = max(1, round(STEPS * scale))
    # A checkpoint is named after its data, so that one of another grammar is never resumed.
    sample = [one.words for one in itertools.islice(curriculum.examples(seed), 500)]
    run = hashlib.sha256(repr((READER_MODEL, steps, sample)).encode()).hexdigest()[:12]
    work = cache_folder() / "pretraining"
    work.mkdir(parents=True, exist_ok=True)
    folder.mkdir(parents=True, exist_ok=True)
    train(network, curriculum, steps, work / f"reader-{run}.pt", progress)
    _save(network.trained(), folder / parser.FILE)

    progress("matcher: embedding the names")
    torch.manual_seed(seed)
    pairs = known_pairs(names, records)
    lines = (f"{json.dumps(phrase)}: {json.dumps(own)}" for phrase, own in pairs.items())
    write_whole(folder / name_matcher.PAIRS, ("{" + ",\n".join(lines) + "}\n").encode())
    matcher = train_matcher(lambda texts: parser.embed(network, texts), pairs, scale)
    _save(dict(matcher.named_parameters()), folder / name_matcher.FILE)


def _save(weights: dict[str, torch.nn.Parameter], path: Path) -> None:
    halved = {name: value.detach().cpu().half() for name, value in weights.items()}
    write_whole(path, safetensors.torch.save(halved))
