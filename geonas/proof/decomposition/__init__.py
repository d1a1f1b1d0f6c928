"""The score of every network at once, as terms in a few cells each. Nothing here sees Lemma 3.2.

`box` numbers the architectures, and `family` builds and measures their networks. `cells` runs each
cell on the probes, `layers` runs and inspects the modules, and `terms` does the algebra.
`decompose` puts these together, and `audit` holds the outcome against whole networks.
"""
