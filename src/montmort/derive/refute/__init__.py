"""The search for counterexamples. Nothing here can mark a step checked."""
