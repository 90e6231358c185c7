"""Making requests: at random, to measure a mask, and as smaller copies of one that fails."""
