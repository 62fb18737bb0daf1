"""How well `busk impedance` recovers known stiffness and damping from a simulated take, through noise.

python benchmarks/impedance.py
"""

import tempfile
from pathlib import Path

import numpy as np

import busk
from busk.api.studies.impedance import estimate_from
from busk.body.impedance import ARM_JOINTS
from busk.scene.load import load_scene

KNOWN = {  # by `ARM_JOINTS`
    "stiffness_n_m_per_rad": [150, 60, 50, 25, 35, 6, 8, 10],
    "damping_n_m_s_per_rad": [6, 2.5, 2, 0.8, 1.2, 0.1, 0.15, 0.2],
}


def main(folder):
    score, joints, noisy = (folder / name for name in ("part.csv", "take.joints.csv", "noisy.csv"))
    score.write_text("time_s,pitch,limb\n" + "".join(f"{1.6 * n},44,R\n" for n in range(41)))
    overrides = {"timpanist.tremor": 0.04}
    for table, known in KNOWN.items():
        overrides |= {f"timpanist.{table}.{joint}": x for joint, x in zip(ARM_JOINTS, known, strict=True)}
    busk.play(score, "timpani", overrides=overrides).save(joints)
    names = [name for name in joints.read_text().partition("\n")[0].split(",") if name.endswith("_rad")]
    clean = np.loadtxt(joints, delimiter=",", skiprows=1, usecols=range(1 + len(names)))
    print(f"Estimate over known value, for: {' '.join(ARM_JOINTS)}")
    for noise_deg in 0.0, 0.2:
        noise = np.random.default_rng(0).normal(0, np.radians(noise_deg), clean.shape)
        noise[:, 0] = 0
        np.savetxt(noisy, clean + noise, "%.6f", ",", header=",".join(["time_s", *names]), comments="")
        found = estimate_from(noisy, load_scene("timpani"))
        for table, known in KNOWN.items():
            ratios = [getattr(each, table) / x for each, x in zip(found, known, strict=True)]
            print(f"{noise_deg} degrees of noise, {table}: {np.round(ratios, 2)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
