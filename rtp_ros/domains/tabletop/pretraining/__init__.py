"""Makes the starting adapters. The one place where a solver and ground truth teach the models."""
