"""Crossovers, a file for each."""
