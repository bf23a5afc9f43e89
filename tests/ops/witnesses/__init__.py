"""Independent mathematics for the values of primitives, a file for each family.

A witness takes a call's inputs, with floats as float64 arrays, and its attributes by name. It returns the expected
output, or its first parts, with None for a part that it says nothing of. It may also change a written input in
place, to the value that is expected there. A `judge` is for results that have no single right value: it takes the
output first, and asserts.
"""

WITNESSES, JUDGES = {}, {}


def _entering(table, names):
    def enter(function):
        table.update(dict.fromkeys(names, function))
        return function

    return enter


def witness(*names):
    return _entering(WITNESSES, names)


def judge(*names):
    return _entering(JUDGES, names)
