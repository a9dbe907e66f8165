"""Plot how often a crack of each confidence is real: python benchmarks/reliability.py PICTURE"""

import sys

import numpy as np
from matplotlib.figure import Figure
from sets import SETS

import crackline
from crackline.training import scores

EDGES = [0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 1.001]


def judged():
    """Each candidate's confidence, and whether half of its line lies on a labelled crack."""
    for name in ("plaster", "scenes", "masonry", "facades", "uncracked"):
        for case in SETS[name](name):
            true = None if case.lines is None else scores.near(case.lines)
            for crack in crackline.inspect(case.photo).candidates:
                x, y = np.rint(crack.lines.points).astype(int).T
                yield crack.confidence, true is not None and true[y, x].mean() >= 0.5


def main():
    confidence, real = np.array(list(judged())).T
    band = np.digitize(confidence, EDGES) - 1
    counts = np.bincount(band)
    stated, seen = (np.bincount(band, values) / counts for values in (confidence, real))
    figure = Figure(figsize=(4.6, 4.2), layout="constrained")
    axes = figure.subplots()
    axes.set(xlabel="Stated confidence", ylabel="Share that are labelled cracks", aspect=1)
    axes.plot([0, 1], [0, 1], color="0.7", linestyle="--")
    axes.errorbar(stated, seen, 2 * np.sqrt(seen * (1 - seen) / counts), marker="o", capsize=3)
    for x, y, count in zip(stated, seen, counts, strict=True):
        print(f"confidence {x:.2f}: {y:.0%} real, of {count}")
        axes.annotate(count, (x, y), (6, -12), textcoords="offset points", fontsize=8)
    print(f"expected calibration error {np.average(np.abs(stated - seen), weights=counts):.3f}")
    figure.savefig(sys.argv[1], dpi=110)


if __name__ == "__main__":
    main()
