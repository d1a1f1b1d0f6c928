"""The loops that run a search's parts, plainly or compiled."""
