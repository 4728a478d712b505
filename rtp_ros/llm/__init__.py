"""Language models: loading, decoding, and the servers that run them."""
