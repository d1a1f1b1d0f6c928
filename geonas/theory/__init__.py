"""Checks of Lemma 3.2, exact runtimes, transition laws and hitting-time bounds."""
