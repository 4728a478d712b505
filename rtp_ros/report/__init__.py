"""One self-contained HTML page on recorded episodes."""
