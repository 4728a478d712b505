"""Writes the vectors of perception's built-in names, after their list has changed."""

import numpy as np
import safetensors.numpy

from rtp_ros.llm.settings import Model
from rtp_ros.perception.learned.embedder import Embedder
from rtp_ros.perception.learned.vocabulary import FOLDER, built_in_names

names = [name for group in built_in_names() for name in group]
vectors = Embedder(Model()).of_names(names).astype(np.float16)
safetensors.numpy.save_file(dict(zip(names, vectors, strict=True)), FOLDER / "names.safetensors")
