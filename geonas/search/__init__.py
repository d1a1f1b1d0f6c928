"""Evolutionary architecture search: operators, evaluators, and the plain and compiled loops."""
