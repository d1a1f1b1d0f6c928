"""Selections, a file for each."""
