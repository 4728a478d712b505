"""The fine-tune that teaches one model its three roles."""
