"""How often a pianist's finger is inside another finger or a key.

python benchmarks/fingers.py FILE... [--seconds 30]
"""

import argparse

import numpy as np

import busk
from busk.analysis.clearance import finger_overlaps_m, key_overlaps_m


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--seconds", type=float, default=30, help="from the start of each")
    options, depths_m, least_deg = parser.parse_args(), [], np.inf
    for path in options.files:
        (played,) = busk.play(path, on="piano", to_s=options.seconds)._recording.performances
        pairs_m = finger_overlaps_m(played)
        own_m = np.maximum(pairs_m[:, :5, :5], pairs_m[:, 5:, 5:]).max(axis=(1, 2))
        depths_m.append([own_m, pairs_m[:, :5, 5:].max(axis=(1, 2)), key_overlaps_m(played).max(axis=1)])
        bends = [j for j, name in enumerate(played.joint_names) if name[:-2].endswith(("_middle", "_end"))]
        least_deg = min(least_deg, np.degrees(played.angle_rad[:, bends].min()))
    print(f"{'share of frames':32}over 3 mm  over 5 mm")
    for name, depth_m in zip(("its own hand", "the other hand", "a key"), np.hstack(depths_m), strict=True):
        print(f"a finger in {name:20}{np.mean(depth_m > 0.003):9.2%}{np.mean(depth_m > 0.005):11.2%}")
    print(f"the least bend of a joint past a knuckle: {least_deg:.1f} degrees")


if __name__ == "__main__":
    main()
