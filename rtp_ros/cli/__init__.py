"""The rtp command, one file a verb."""
