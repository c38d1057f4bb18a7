"""Untrusted: proposals for antiderivatives, certificates and closed forms. Others check them."""
