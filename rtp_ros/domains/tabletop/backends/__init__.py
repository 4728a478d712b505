"""Where the models run: one file a back end."""
