"""Proving Lemma 3.2 on the real network for every architecture, without listing them.

`prove` and `weights` are the entries, and `run` is the course of one proof. `decomposition`
measures the score as a sum of terms, `comparison` holds those against the lemma, and `saturation`
extends the result to higher counts. docs/lemma.md has the argument.
"""
