"""What a given network really does. Nothing here sees Lemma 3.2."""
