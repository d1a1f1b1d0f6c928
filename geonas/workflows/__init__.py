"""Whole jobs that end in pictures: the demo, and the paper's figures."""
