"""Sweeping an algorithm that is not made of parts: UMDA, beside random search and the (1+1).

Any algorithm that proposes architectures and learns from their fitnesses fits into two methods of
one object. The `mutation` proposes, and ignores the parent. The `selection` learns. Every run
starts from a fresh copy of the object, so results do not depend on the number of workers.
"""

from random import Random

import geonas


class Umda:
    """The univariate marginal distribution algorithm: each count has a distribution of its own."""

    def __init__(self, most: int, elite: int, smoothing: float = 0.2) -> None:
        self.most = most  # counts are drawn from 0..most
        self.elite = elite
        self.smoothing = smoothing  # keeps every count possible
        self.best_samples: list[list[int]] = []  # of the last generation: they are the model
        self.samples: list[list[int]] = []

    def propose(self, parent: geonas.Architecture, rng: Random) -> list[list[int]]:
        """A new sample. It is called once for each offspring, in order."""
        counts = [self.draw(gene, rng) for gene in range(3 * len(parent))]
        self.samples.append(counts)
        return [counts[first : first + 3] for first in range(0, len(counts), 3)]

    def draw(self, gene: int, rng: Random) -> int:
        if not self.best_samples or rng.random() < self.smoothing:
            return rng.randint(0, self.most)
        return rng.choice(self.best_samples)[gene]

    def learn(self, fitnesses: list[geonas.Score], rng: Random) -> list[int]:
        """Fit the model. The samples' fitnesses come first, and then the one parent's."""
        ranked = sorted(range(len(self.samples)), key=fitnesses.__getitem__, reverse=True)
        self.best_samples = [self.samples[index] for index in ranked[: self.elite]]
        self.samples = []
        return ranked[:1]  # the next parent, which `propose` ignores


def random_search(parent: geonas.Architecture, rng: Random) -> list[list[int]]:
    return [[rng.randint(0, 4) for _ in cell] for cell in parent]


umda = Umda(most=4, elite=5)
algorithms = [
    geonas.Algorithm(
        name="UMDA",
        mutation=umda.propose,
        selection=umda.learn,
        population=20,
        parents=1,
        evaluator="formula",
    ),
    geonas.Algorithm(name="random search", mutation=random_search, evaluator="formula"),
    geonas.Algorithm(name="(1+1)", evaluator="formula"),
]
report = geonas.sweep(geonas.Mcc(6, 2), algorithms, runs=100, seed=1)
print(report)
