"""Examples that are built on the reference: the seven schemas, and the tasks of `uiai teach`."""
