"""Width error against the gauge readings: python benchmarks/widths.py"""

from collections import defaultdict

import numpy as np
from sets import DATA

import crackline


def main() -> None:
    errors = defaultdict(list)
    for path in sorted(DATA.glob("score/widths/*/*.csv")):
        names, values, _, profile = path.read_text().splitlines()[:4]
        gauge_px = float(values.split(",")[names.replace(" ", "").split(",").index("width_px")])
        grey = np.rint(np.array(profile.strip(",").split(","), float)).astype(np.uint8)
        middle = len(grey) / 2
        crack = crackline.measure(np.tile(grey, (64, 1)), [(middle, 8), (middle, 56)])
        for site in (path.parent.name, "all"):
            errors[site].append(abs((crack.width_px or 0) - gauge_px))
    for site, values in sorted(errors.items()):
        print(f"{site:8} mean error {np.mean(values):.3f} px over {len(values)} profiles")


if __name__ == "__main__":
    main()
