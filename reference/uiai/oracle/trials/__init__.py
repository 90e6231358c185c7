"""What an operation declares so that it can be tested: requests, margins, shrinking and probes."""
