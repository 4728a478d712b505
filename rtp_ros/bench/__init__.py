"""Benchmarks: the code that ships, in one process, with physics in lockstep."""
