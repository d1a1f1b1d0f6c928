"""The hitting-time supplement: its encoding, its search, its laws and its bounds."""
