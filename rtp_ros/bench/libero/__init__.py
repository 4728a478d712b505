"""`rtp bench libero`: the tasks of LIBERO, played from the sentence and the camera alone."""
