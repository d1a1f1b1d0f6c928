"""Learning from labelled points, beside scikit-learn: `python benchmarks/points.py [--tuning]`.

It needs `pip install scikit-learn`. Every classifier has its defaults, and gets the same ten splits
with standardised axes. geonas's defaults were chosen on the sets of `--tuning` alone.
"""

import argparse
import time
import warnings

import numpy as np
from sklearn import datasets
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from geonas import Points, evolve

SPLITS = 10


def with_flips(xy, labels, share, rng):
    flipped = rng.random(len(labels)) < share
    return xy, np.where(flipped, 1 - labels, labels)


def generated(make, points, flips=0.0):
    """Splits of fresh points. Only training labels are flipped."""

    def split(seed):
        xy, labels = make(points + 2000, seed)
        train = with_flips(xy[:points], labels[:points], flips, np.random.default_rng(seed))
        return Points(*train).with_test(xy[points:], labels[points:])

    return split


def published(load, columns):
    data = load()
    return lambda seed: Points(data.data[:, columns], data.target).split(0.3, seed=seed)


def by_rule(rule, noise):
    def make(count, seed):
        rng = np.random.default_rng(seed)
        xy = rng.uniform(-1, 1, (count, 2))
        return xy + rng.normal(0, noise, xy.shape), rule(*xy.T).astype(int)

    return make


def moons(count, seed):
    return datasets.make_moons(count, noise=0.15, random_state=seed)


def circles(count, seed):
    return datasets.make_circles(count, noise=0.12, factor=0.5, random_state=seed)


def blobs(count, seed):
    return datasets.make_blobs(count, centers=4, cluster_std=1.8, random_state=seed)


def quantiles(count, seed):
    return datasets.make_gaussian_quantiles(n_samples=count, random_state=seed)


TUNING = {
    "wave": generated(by_rule(lambda x, y: y > 0.5 * np.sin(4 * x), 0.08), 300),
    "xor, 10% flipped": generated(by_rule(lambda x, y: x * y > 0, 0.05), 200, 0.1),
    "ellipse": generated(by_rule(lambda x, y: x * x + 2 * y * y < 0.5, 0.06), 400),
    "three bands": generated(by_rule(lambda x, y: np.digitize(x + y, (-0.4, 0.4)), 0.1), 100),
    "five sectors": generated(by_rule(lambda x, y: np.arctan2(y, x) % 6.283 // 1.257, 0.08), 250),
}
REPORTED = {
    "Two moons, 10% of labels flipped": generated(moons, 200, 0.1),
    "Two circles": generated(circles, 400),
    "Four blobs": generated(blobs, 300),
    "Three nested rings": generated(quantiles, 500),
    "Iris petals": published(datasets.load_iris, [2, 3]),
    "Wine: alcohol, flavanoids": published(datasets.load_wine, [0, 6]),
    "Breast cancer: radius, texture": published(datasets.load_breast_cancer, [0, 1]),
}


def peers(seed):
    return (
        DecisionTreeClassifier(random_state=seed),
        MLPClassifier((32, 32), max_iter=2000, random_state=seed),
        SVC(),
    )


def row(split):
    """The means of geonas's test accuracy, blocks and seconds, and the peers' test accuracies."""
    found = []
    for seed in range(SPLITS):
        problem = split(seed)
        began = time.process_time()
        result = evolve(problem, seed=seed, loop="compiled")
        seconds = time.process_time() - began
        found.append([result.test_accuracy, result.architecture.blocks, seconds])
        for peer in peers(seed):
            fitted = make_pipeline(StandardScaler(), peer).fit(problem.xy, problem.train_labels)
            found[-1].append(fitted.score(problem.held_out, problem.test_labels))
    return np.mean(found, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true")
    sets = TUNING if parser.parse_args().tuning else REPORTED
    warnings.simplefilter("ignore")
    evolve(TUNING["wave"](0), seed=1, loop="compiled")  # compiles
    print("| Set | geonas | Its blocks | Seconds | Decision tree | 32-32 MLP | RBF SVM |")
    print("|---|---|---|---|---|---|---|")
    rows = {name: row(split) for name, split in sets.items()}
    for name, values in (rows | {"Mean": np.mean(list(rows.values()), axis=0)}).items():
        print("| {} | {:.3f} | {:.1f} | {:.2f} | {:.3f} | {:.3f} | {:.3f} |".format(name, *values))
    for count in (1000, 10_000, 100_000):
        problem = generated(moons, count)(0)
        began = time.process_time()
        result = evolve(problem, seed=1)
        seconds = time.process_time() - began
        print(f"{count:,} points: {seconds:.1f} s, test accuracy {result.test_accuracy:.4f}")


if __name__ == "__main__":
    main()
