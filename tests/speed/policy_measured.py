"""A small network with random weights, which writes down how long each call takes."""

import time

import numpy as np

from strategies import Policy

CARDS = 52
HIDDEN = 64


class Net(Policy):
    def __init__(self):
        generator = np.random.default_rng(1)
        self.inward = generator.normal(size=(CARDS, HIDDEN)).astype(np.float32)
        self.outward = generator.normal(size=(HIDDEN, CARDS)).astype(np.float32)
        self.times = open("inside.txt", "a", buffering=1)  # noqa: SIM115

    def act(self, observations, masks, starts):
        started = time.perf_counter()
        scores = np.tanh(observations.astype(np.float32) @ self.inward) @ self.outward
        positions = np.where(masks, scores, -np.inf).argmax(axis=1)
        print(time.perf_counter() - started, file=self.times)
        return positions
