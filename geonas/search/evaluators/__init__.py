"""Evaluators, a file for each: the ways to give an architecture a fitness."""
