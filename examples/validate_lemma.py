"""Does a real network score Lemma 3.2, and can one score more?"""

import geonas

problem = geonas.Mcc(classes=4, r=2)

paper = geonas.validate(problem, random=200, seed=1)
print(f"paper placement: {paper.mismatches} mismatches in {paper.checked} networks")

best = geonas.validate(problem, random=50, placement="best", seed=1)
print(f"best placement: {best.gaps} of {best.checked} beat the lemma, {best.failures} fall short")
smallest = best.examples[0]
print(f"{smallest.architecture} scores {smallest.network_score}, not {smallest.formula_score}")
