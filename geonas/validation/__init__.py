"""Measuring networks by every route, and holding the results against Lemma 3.2."""
