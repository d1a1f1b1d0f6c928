"""Choices of the parent that breeds an offspring, a file for each."""
