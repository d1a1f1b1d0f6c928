"""Placements: the ways in which an architecture's blocks get their weights."""
