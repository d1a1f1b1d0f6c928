"""The score of every network at once, as terms in a few cells each. Nothing here sees Lemma 3.2.

`subject` builds and observes whole networks, `cells` runs each cell on the probes, `terms` does the
algebra, and `audit` puts these together and holds the outcome against whole networks.
"""
