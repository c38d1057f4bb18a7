"""Laws made from other laws: sums, multiples, maxima, images and conditions.

`operations` chooses how. Short laws are combined as exact `tables`. Any other result is a law of
its own, whose masses are balls with a proved bound on whatever was left out.
"""
