"""Trains the instruction reader, from a grammar, a list of names and people's sentences."""
