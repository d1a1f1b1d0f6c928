"""The seeded random streams of the searches, and the distributions drawn from them."""
