"""Evaluators, the ways to give an individual its fitness, and the scorers that they make."""
