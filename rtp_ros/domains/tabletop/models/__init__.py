"""The language model and what it is asked: to read, to propose and to score."""
