"""Keeps the numerical libraries of a child process to one thread."""

import os

_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LP_NUM_THREADS")


def one_thread() -> dict[str, str]:
    """Returns the variables that ask for one thread, but for those that the user has set.

    Thread pools that share cores with other processes run ten times slower than one thread.
    """
    return {name: os.environ.get(name, "1") for name in _VARIABLES}
