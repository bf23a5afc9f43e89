"""A replay buffer as a list of experiences, oldest first."""

import numpy as np

from tests.ops.witnesses import judge, witness


def held(data, count, head):
    return list(zip(*[np.roll(field, -head, 0)[:count] for field in data]))


@witness("BufferAppend")
def append(data, exp, count, head, capacity, **layout):
    for experience in zip(*exp) if exp[0].ndim == data[0].ndim else [exp]:
        row = int(head if count == capacity else count)
        for field, value in zip(data, experience):
            field[row] = value
        if count == capacity:
            head[...] = (head + 1) % capacity
        else:
            count += 1
    return count


@witness("BufferGetItem")
def get_item(data, count, head, index, **layout):
    return held(data, count, head)[index]


@judge("BufferSample")
def sample(output, data, count, head, batch_size, unique, **layout):
    left = [[part.tolist() for part in experience] for experience in held(data, count, head)]
    assert all(len(field) == batch_size for field in output)
    for experience in zip(*[field.tolist() for field in output]):
        assert list(experience) in left
        if unique:
            left.remove(list(experience))
