"""A file written for emcee: box priors, SI units from 1e-15 to 1e-7, and one guess at a time."""

import numpy as np

wavelength = np.linspace(6.5e-7, 6.62e-7, 80)
noise = 2e-16


def flux(theta):
    height, centre, width, floor = theta
    return floor + height * np.exp(-0.5 * ((wavelength - centre) / width) ** 2)


seen = flux([1.5e-15, 6.563e-7, 6e-10, 3e-15]) + np.random.default_rng(3).normal(0, noise, 80)
names = ["height", "centre", "width", "floor"]
start = [1e-15, 6.56e-7, 1e-9, 2e-15]


def log_prob(theta):
    if not (0 < theta[0] < 1e-13 and 6.5e-7 < theta[1] < 6.62e-7 and 1e-11 < theta[2] < 1e-8):
        return -np.inf
    return -0.5 * np.sum(((seen - flux(theta)) / noise) ** 2)
