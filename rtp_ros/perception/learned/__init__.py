"""Learned perception: SAM 2 outlines what stands on the table, and SigLIP 2 names it."""
