"""Find the files that hold claims, and the claims in them."""
