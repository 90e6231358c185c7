"""The implementations under test: Python objects, and programs that speak the protocol."""
