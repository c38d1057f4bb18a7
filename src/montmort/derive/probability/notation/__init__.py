"""Random variables, events and expectations as SymPy objects, and how they are read."""
