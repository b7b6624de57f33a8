"""How well a model identifies the fingers of a suite."""
