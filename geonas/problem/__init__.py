"""Mcc, its architectures and Lemma 3.2."""
