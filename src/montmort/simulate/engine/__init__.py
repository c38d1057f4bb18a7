"""Random bits, blocks of trials, and the workers that run them."""
