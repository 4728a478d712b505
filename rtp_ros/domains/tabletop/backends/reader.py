"""Assembles the instruction reader, which does not depend on the base model."""

from __future__ import annotations

import functools
from pathlib import Path

from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.chat.parser import ChatParser
from rtp_ros.domains.tabletop.instructions.reader import InstructionReader
from rtp_ros.domains.tabletop.models.name_matcher import NameMatcher
from rtp_ros.domains.tabletop.models.parser import LocalParser
from rtp_ros.llm.chat_choice import chat_model
from rtp_ros.llm.settings import Model
from rtp_ros.support.paths import SHARE

SHIPPED = SHARE / "assets" / "reader"


def reader_for(config: Config) -> InstructionReader:
    """Returns the configured reader. A process loads its models once."""
    model = config.model
    local, matcher = _models(model.reader, model.device, model.threads)
    parser = ChatParser(chat_model(config.chat, model)) if config.chat.reads else local
    return InstructionReader(parser, matcher, local.is_word)


@functools.cache
def _models(folder: str, device: str, threads: int) -> tuple[LocalParser, NameMatcher]:
    parser = LocalParser(Model(device=device, threads=threads), Path(folder or SHIPPED))
    return parser, NameMatcher(parser.embed, Path(folder or SHIPPED))
