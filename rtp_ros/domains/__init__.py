"""What the loop can work on. Each domain is a folder, found by its entry point."""
