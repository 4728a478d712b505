"""Instructions without the model: words, the selector language, grounding and checks."""
