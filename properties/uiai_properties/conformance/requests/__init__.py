"""The requests of the suite: fixed, generated and shrunk."""
