"""Works out a first profile from a description alone."""
