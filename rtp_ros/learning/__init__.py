"""Test-time learning for any domain: the learner, its gate and its store."""
