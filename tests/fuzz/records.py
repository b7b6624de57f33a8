import random


def seeds():
    return [random.Random(seed).randbytes(3 * changes) for seed, changes in enumerate(range(4, 48))]
