"""Scenes, actions, goals and the features that are measured from them."""
