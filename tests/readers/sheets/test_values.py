import random
from math import inf, nan

from filecontent.readers.sheets.values import number, numbers


def test_many_numbers_are_spelled_as_each_would_be():
    rng = random.Random(0)
    values = [rng.uniform(-1, 1) * 10 ** rng.randrange(-20, 25) for _ in range(5000)]
    values += [round(value, 2) * 3 for value in values]
    values += [-0.0, 1e-4, 1e-5, 1e15, 1e16, inf, -inf, nan, 0.1 + 0.2, 10.0]
    assert numbers(values) == list(map(number, values))
