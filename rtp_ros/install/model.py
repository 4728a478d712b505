"""Fetches each model once, with progress shown, before several processes want it."""

from __future__ import annotations

import sys
from collections.abc import Collection

from rtp_ros.config.schema import Config
from rtp_ros.llm.download import cached_folder, ensure_model
from rtp_ros.llm.settings import MEANING_MODELS, NAMER, READER_MODEL, SEGMENTER
from rtp_ros.loop.domain import FIRST_DOMAIN, domain_named

_PURPOSES = {
    MEANING_MODELS: "Learning from the names of things needs the meaning encoder: 1.2 GB",
    (SEGMENTER, NAMER): "Learned perception needs SAM 2 and SigLIP 2: 1.7 GB",
}


def ensure_models(
    config: Config, nodes: Collection[str] | None = None, has_names: bool = False
) -> None:
    """Fetches the config's models, or only those of `nodes`: the others may run elsewhere."""
    chat = config.chat
    users = {"planner": config.model.backend == "chat", "reflector": chat.critiques}
    users |= {"monitor": chat.judges}
    judge = ["monitor"] if domain_named(config.domain).judges_with_model else []
    # If no named objects are expected, the meaning encoder is fetched only when one appears.
    has_names |= config.domain != FIRST_DOMAIN or bool(config.workcell and config.workcell.labels)
    has_names |= config.perception.learned or bool(config.perception.detector)
    encoders = MEANING_MODELS if config.learning.meaning and has_names else ()
    is_learned = config.perception.learned and config.perception.source == "camera"
    needs = (
        *((encoder, ("planner", "reflector", "learner")) for encoder in encoders),
        (READER_MODEL * (config.domain == FIRST_DOMAIN), ("planner",)),
        (config.model.name, ("planner", "reflector", "learner", *judge)),
        *((name * is_learned, ("perception",)) for name in (SEGMENTER, NAMER)),
        (config.perception.detector, ("perception",)),
        ("" if chat.url else chat.name, [node for node, uses in users.items() if uses]),
    )
    names = [
        name
        for name, needed_by in needs
        if name and any(nodes is None or node in nodes for node in needed_by)
    ]
    for models, purpose in _PURPOSES.items():
        if set(models) <= set(names) and not all(map(cached_folder, models)):
            print(f"{purpose}, downloaded once from Hugging Face.", file=sys.stderr)
    for name in dict.fromkeys(names):
        ensure_model(name)
