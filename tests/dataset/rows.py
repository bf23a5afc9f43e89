"""Shorthands for the tests of pipelines."""

import cv2
import numpy as np

import msops.dataset as ds

RED = [[[255, 0, 0]]]
RED_PNG = cv2.imencode(".png", np.uint8([[[0, 0, 255]]]))[1].tobytes()


def numbers(count=9, name="x", **sampling):
    return ds.NumpySlicesDataset(list(range(count)), [name], **(sampling or {"shuffle": False}))


def table(dataset):
    return [[column.tolist() for column in row] for row in dataset.create_tuple_iterator(output_numpy=True)]


def column(dataset, index=0):
    return [row[index] for row in table(dataset)]


def epochs(dataset, count=2):
    iterator = dataset.create_tuple_iterator(num_epochs=count, output_numpy=True)
    return [[row[0].tolist() for row in iterator] for _ in range(count)]
