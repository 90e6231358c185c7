"""Blocks, and the formats that they are written in. Each format escapes their text."""
