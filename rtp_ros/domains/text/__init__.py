"""The method as published: tasks, observations and actions are text."""
