"""From syntax trees to SymPy's expressions, with nothing simplified on the way."""
