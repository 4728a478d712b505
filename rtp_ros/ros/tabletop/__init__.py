"""The table-top domain in the nodes: an arm, its camera, and perhaps a mobile base."""
