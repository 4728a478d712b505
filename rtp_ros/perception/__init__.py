"""From RGB-D images to a scene."""
