"""Train blocks on labelled points with a plain torch loop, and measure the result exactly."""

import math

import torch

import geonas

torch.manual_seed(3)
problem = geonas.Mcc(3, 2)
points = 2 * torch.rand(2000, 2, dtype=torch.float64) - 1
points = points[points.norm(dim=1) < 1]
labels = torch.from_numpy(problem.labels_at(points))  # classes count from 1


def accuracy_on_points(network):
    return (network.predict(points) == labels).double().mean().item()


def train(start):
    smooth = geonas.SmoothNetwork(start)
    optimiser = torch.optim.Adam(smooth.parameters())
    networks = [start]
    for step in range(150):
        smooth.temperature = 0.3 * 0.95**step  # from wide steps, which see far, to hard ones
        optimiser.param_groups[0]["lr"] = smooth.temperature / 2  # about a step's width
        loss = torch.nn.functional.cross_entropy(smooth.logits(points), labels - 1)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        networks.append(smooth.harden())
    # The smooth loss is lowest beside the best hard network, not on it. So judge the hard ones.
    return max(networks, key=accuracy_on_points)


cells = [
    [geonas.Block(kind, math.tau * torch.rand(()).item()) for kind in "BBBBCC"] for _ in (1, 2)
]
start = geonas.Network(cells, problem)
perfect = geonas.build_network("{(2,2,2),(2,2,2)}", problem)

for name, network in ("before", start), ("after", train(start)), ("perfect", train(perfect)):
    exact = geonas.measure_polygons(network).accuracy
    seen = accuracy_on_points(network)
    print(f"{name}: {exact:.2f} of the disk, and {seen:.2f} of the {len(points):,} training points")

# A gradient only finds the nearest optimum. train_placement also lets blocks jump, on exact areas.
fit = geonas.train_placement(start.architecture, problem, start="random", seed=1)
print(f"train_placement: {fit.accuracy:.2f}")
