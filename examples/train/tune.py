"""Tune the scripted trot with the cross-entropy method, and write gait.json."""

import json
from functools import partial
from pathlib import Path

import numpy as np

import robot
import score
import teacher
from teacher import Gait
from world import World

GAIT_FILE = Path(__file__).with_name("gait.json")
GENERATIONS = 18
POPULATION = 24  # gaits in a generation, drawn in mirrored pairs about the mean
ELITE = 6  # the best of them, towards which the next generation moves
ROBOTS = 20  # on which each gait is scored
# The first generation's standard deviation for each parameter.
SPREAD = Gait(0.03, 0.15, 0.15, 0.15, 0.25, 0.15, 0.03, 0.03, 0.25, 0.012, 0.008, 0.02, 0.8, 0.4)


def main() -> None:
    """Search from the default gait."""
    rng = np.random.default_rng(0)
    model = robot.build_model()
    mean, spread = np.array(Gait()), np.array(SPREAD)
    for generation in range(GENERATIONS):
        offsets = rng.normal(size=(POPULATION // 2, len(mean))) * spread
        gaits = mean + np.vstack([offsets, -offsets])
        # A generation shares its robots and pushes, so that luck does not pick the elite.
        scores = [
            score.run(World(model, ROBOTS, generation, 0.4), partial(teacher.act, Gait(*g)), 1)
            for g in gaits
        ]
        elite = np.argsort([s.cost() for s in scores])[:ELITE]
        spread = 0.7 * spread + 0.3 * np.sqrt(np.mean((gaits[elite] - mean) ** 2, axis=0))
        mean = 0.2 * mean + 0.8 * gaits[elite].mean(axis=0)
        print(generation, scores[elite[0]], flush=True)
    GAIT_FILE.write_text(json.dumps(Gait(*mean.round(4))._asdict(), indent=2) + "\n")


if __name__ == "__main__":
    main()
