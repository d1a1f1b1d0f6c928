"""Placements, a file for each: the ways in which an architecture's blocks get their weights."""
