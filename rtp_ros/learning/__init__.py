"""Test-time updates, their gate, and what is stored."""
