"""Errors, files, paths, plug-ins and processes, which every layer uses."""
