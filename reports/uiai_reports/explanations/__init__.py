"""Instances, runs and failures, explained so that a reader can check them with a pencil."""
