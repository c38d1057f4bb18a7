"""What every law shares: its public methods, on scalars, arrays and symbols."""
