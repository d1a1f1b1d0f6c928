"""Individuals whose blocks inherit their weights from a parent, and are then trained."""
