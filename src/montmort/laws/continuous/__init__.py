"""The classical continuous laws, one to a file, and what they share."""
