"""MoveIt's planning scene: its objects are our obstacles, and what we see goes into it."""
