"""Shows a running stack in Rerun. It only subscribes, so it cannot affect the stack."""
