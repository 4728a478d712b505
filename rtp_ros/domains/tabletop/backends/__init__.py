"""The back ends, which say where the models run. Each has its own file."""
