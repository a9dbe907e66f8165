"""The paper's study: seven networks on its tiles and on the walls set. See docs/study.md.

python benchmarks/study.py --full WORK    the whole study, for a GPU
python benchmarks/study.py                a rehearsal on a few tiles, whose scores mean nothing

Each stage keeps its results in WORK and skips what is there, so a stopped study goes on.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import study_data
import study_runs

STAGES = ("pack", "train", "inspect", "report")
FULL_SECONDS, REHEARSAL_SECONDS, REHEARSAL_TILES = 6.0, 0.2, 4


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--full", type=Path, metavar="WORK")
    parser.add_argument("--seconds", type=float, help="of training, for each network on each set")
    parser.add_argument("--tiles", type=int, help="the most in each part of a set")
    parser.add_argument("--scored", type=int, default=sys.maxsize, help="the most test tiles")
    for flag, names in (
        ("--sets", study_data.SETS),
        ("--networks", study_runs.NETWORKS),
        ("--stages", STAGES),
    ):
        parser.add_argument(flag, nargs="+", choices=names, default=list(names))
    args = parser.parse_args()
    seconds = args.seconds or (FULL_SECONDS if args.full else REHEARSAL_SECONDS)
    tiles = args.tiles or (sys.maxsize if args.full else REHEARSAL_TILES)

    with tempfile.TemporaryDirectory() as scratch:
        work = args.full or Path(scratch)
        work.mkdir(parents=True, exist_ok=True)
        for name in args.sets:
            if "pack" in args.stages:
                study_runs.keep_starting_weights(work)
                study_data.pack(work, name, tiles)
            if "train" in args.stages:
                study_runs.train(work, name, args.networks, seconds, args.scored)
            if "inspect" in args.stages:
                study_runs.inspect(work, name, args.networks)
        if "report" in args.stages:
            import study_report

            print(study_report.report(work, args.sets, args.networks))


if __name__ == "__main__":
    main()
