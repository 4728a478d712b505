"""Builds the perception that a config asks for. Models are imported only if they are used."""

from __future__ import annotations

from rtp_ros.config.schema import Config
from rtp_ros.perception.tracker import Tracker


def tracker_for(config: Config) -> Tracker:
    """Returns a tracker with learned perception, a naming detector or geometry alone."""
    settings = config.perception
    if settings.learned:
        from rtp_ros.perception.learned.recogniser import Recogniser
        from rtp_ros.perception.learned.workcell import LearnedFinder

        finder = LearnedFinder(Recogniser(config.model, settings.own_names), settings.guess)
        return Tracker(config.workcell, home=config.home, finder=finder)
    if settings.detector:
        from rtp_ros.perception.detector import Detector

        return Tracker(config.workcell, Detector(settings, config.model), config.home)
    return Tracker(config.workcell, home=config.home)
