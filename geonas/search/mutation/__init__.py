"""Outer and inner mutations, a file for each."""
