"""An arm at a table, or on a mobile base in a home: scenes, goals, skills and lessons."""
