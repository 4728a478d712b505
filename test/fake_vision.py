"""Stand-ins for SAM 2 and SigLIP 2, which go by flat colours and count their calls."""

import numpy as np
from frames import BLUE, GREY, RED, WHITE
from scipy import ndimage

from rtp_ros.llm.settings import Model
from rtp_ros.perception.learned import recogniser
from rtp_ros.perception.learned.appearance import usual_picture
from rtp_ros.perception.learned.segmenter import Proposal
from rtp_ros.perception.learned.vocabulary import Vocabulary

GREEN, YELLOW = (30, 170, 60), (230, 220, 30)
LOOKS = {RED: "ketchup bottle", BLUE: "stapler", WHITE: "bowl", GREEN: "", YELLOW: "banana"}
"""What a thing of each colour looks like. A green one looks like nothing."""
SYNONYMS = {"catsup": "ketchup bottle"}


class Segmenter:
    def __init__(self, settings):
        self.pixels = 0

    def encode(self, rgb, zoom):
        self.pixels += rgb.shape[0] * rgb.shape[1]

        def prompt(at):
            column, row = at[:2]
            if len(at) == 4:
                boxed = rgb[at[1] : at[3] + 1, at[0] : at[2] + 1]
                column, row = at[:2] + np.argwhere((boxed == _main_colour(boxed)).all(2))[0][::-1]
            patches, _ = ndimage.label((rgb == rgb[row, column]).all(axis=2))
            return [Proposal(patches == patches[row, column], 0.95, 0.95)] * (5 - len(at))

        return prompt


class Embedder:
    def __init__(self, settings):
        self.pictures, self.names = 0, []
        self._known = Vocabulary(None)._built_in

    def of_names(self, names):
        self.names += names
        return np.array([self._known[SYNONYMS.get(name, "curtain")] for name in names])

    def of_pictures(self, pictures):
        self.pictures += len(pictures)
        return np.array([self.looking_like(LOOKS[_framed_colour(own)]) for own in pictures])

    def looking_like(self, name):
        usual = np.mean(list(self._known.values()), axis=0)
        own = self._known[name] - usual if name else -usual / 5
        return usual_picture() + 0.5 * own


def _framed_colour(picture):
    """The colour of the thing that a close-up was cut to fit."""

    def misfit(colour):
        pixels = np.argwhere((np.abs(picture - np.array(colour)) < 12).all(axis=2))
        if not len(pixels):
            return np.inf
        off_centre = np.abs(pixels.min(axis=0) + pixels.max(axis=0) - 224).max()
        return abs(np.ptp(pixels, axis=0).max() - 224 / 1.2) + off_centre

    return min(LOOKS, key=misfit)


def _main_colour(picture):
    counts = {colour: (picture == colour).all(axis=2).sum() for colour in LOOKS}
    return max(counts, key=counts.get) if any(counts.values()) else GREY


def fake_recogniser(monkeypatch, tmp_path, names=()):
    monkeypatch.setenv("RTP_CACHE", str(tmp_path))
    monkeypatch.setattr(recogniser, "Segmenter", Segmenter)
    monkeypatch.setattr(recogniser, "Embedder", Embedder)
    recogniser._loaded.cache_clear()
    return recogniser.Recogniser(Model(), names)
