"""Meta-trains the shipped meaning encoder: ./rtp exec python scripts/train_meaning.py"""

import safetensors.torch

from rtp_ros.learning.meta_training import meta_train, sources
from rtp_ros.llm.meaning import PROJECTION_FILE
from rtp_ros.llm.name_states import NameStates
from rtp_ros.llm.settings import Model

safetensors.torch.save_file(meta_train(sources(), NameStates(Model()).of), PROJECTION_FILE)
print(f"Wrote {PROJECTION_FILE}")
