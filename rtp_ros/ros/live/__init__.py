"""A running stack, shown in Rerun. It only listens, so it serves any stack and changes none."""
