"""The report's definitions, one short function each."""
