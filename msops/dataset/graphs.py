"""GraphData: a graph stored as MindRecord, with a row for each node and each edge."""

from __future__ import annotations

import enum
import itertools
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np

from ..core.checks import Must, Positive, checked, describe
from ..formats.mindrecord.reader import Reader
from . import config
from .files import blaming, existing_file, tell

__all__ = ["GraphData", "OutputFormat", "SamplingStrategy"]

Ids = list[int] | Annotated[np.ndarray, Must("of integers", lambda array: array.dtype.kind in "iu")]
_NO_NODE = -1


class SamplingStrategy(enum.IntEnum):
    """Whether neighbours are equally likely, or as likely as their edges are heavy."""

    RANDOM, EDGE_WEIGHT = range(2)


class OutputFormat(enum.IntEnum):
    """Neighbours as a padded row for each node, as pairs, or as offsets and all neighbours."""

    NORMAL, COO, CSR = range(3)


class _Items:
    """The nodes, or the edges: their types and features."""

    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.types: dict[int, int] = {}
        self.by_type: dict[int, list[int]] = {}
        self.features: dict[int, dict[int, np.ndarray]] = {}  # by type of feature, then by id
        self.repeated: list[int] = []

    def add(self, row: dict[str, Any]) -> None:
        """Of two items with one id, both are listed, and the first is the one that is looked up, as in MindSpore."""
        item = row["first_id"]
        if not -(2**31) <= item < 2**31:
            raise ValueError(f"the id of {self.kind} {item} does not fit int32")
        self.by_type.setdefault(row["type"], []).append(item)
        if item in self.types:
            self.repeated.append(item)
            return
        self.types[item] = row["type"]
        for feature in row[f"{self.kind}_feature_index"].tolist():
            if feature >= 0:
                self.features.setdefault(feature, {})[item] = np.ravel(row[f"{self.kind}_feature_{feature}"])

    def of_type(self, wanted: int) -> list[int]:
        if wanted not in self.by_type:
            raise RuntimeError(f"the graph has no {self.kind} of type {wanted}")
        return self.by_type[wanted]

    def known(self, ids: Any) -> list[int]:
        items = np.ravel(ids).tolist()
        if not items:
            raise RuntimeError(f"the list of {self.kind}s is empty")
        for item in items:
            if item not in self.types:
                raise RuntimeError(f"the graph has no {self.kind} {item}")
        return items

    def gather(self, ids: Any, feature: int) -> np.ndarray:
        """Zeros stand for an item that lacks the feature."""
        if feature not in self.features:
            raise RuntimeError(f"the graph has no {self.kind} feature of type {feature}")
        try:
            ids = np.asarray(ids).astype(np.int64, casting="same_kind")
        except (TypeError, ValueError):
            raise TypeError(
                f"the {self.kind}s must be ints, in lists of equal length, but got {describe(ids)}"
            ) from None
        values = self.features[feature]
        zeros = np.zeros_like(next(iter(values.values())))
        found = np.array([values.get(item, zeros) for item in np.ravel(ids).tolist()])
        return found.reshape(*np.shape(ids), len(zeros)).squeeze()

    def summary(self) -> dict[str, Any]:
        counts = {kind: len(self.by_type[kind]) for kind in sorted(self.by_type)}
        facts = {"type": list(counts), "num": counts, "feature_type": sorted(self.features)}
        return {f"{self.kind}_{name}": fact for name, fact in facts.items()}


class GraphData:
    """Looks up and samples neighbours. Results are int32, with -1 for no node.

    There is no server. Every `working_mode` reads the file itself, so only `dataset_file` changes a result.
    """

    @checked
    def __init__(
        self,
        dataset_file: Any,
        num_parallel_workers: int | None = None,
        working_mode: Literal["local", "client", "server"] = "local",
        hostname: str = "127.0.0.1",
        port: int = 50051,
        num_client: int = 1,
        auto_shutdown: bool = True,
    ) -> None:
        reader = Reader(existing_file("dataset_file", dataset_file))
        self._start_empty()
        with blaming(dataset_file):
            for row in (reader.read(number, list(reader.fields)) for number in range(len(reader))):
                for name, value in row.items():
                    if isinstance(value, (int, float)) and "_feature_" in name:
                        row[name] = np.array(value, reader.fields[name]["type"])
                self._add(row)
            if unknown := set(itertools.chain(*self._between)) - self._nodes.types.keys():
                raise ValueError(f"an edge is at node {min(unknown)}, which the graph does not have")
        for items in self._nodes, self._edges:
            tell(f"{dataset_file} has several {items.kind}s with one id, which finds the first", items.repeated)

    def _start_empty(self) -> None:
        self._nodes, self._edges = _Items("node"), _Items("edge")
        self._ends: dict[int, tuple[int, int]] = {}
        self._between: dict[tuple[int, int], int] = {}
        self._leaving: dict[int, list[tuple[int, float]]] = {}  # each node's neighbours, with the edges' weights
        self._places: dict[int, dict[int, list[int]]] = {}  # by type: where each node is in the list of that type
        self._random = np.random.default_rng(config.draw_seed())

    def _add(self, row: dict[str, Any]) -> None:
        if row["attribute"] == "n":
            self._nodes.add(row)
            place = len(self._nodes.by_type[row["type"]]) - 1
            self._places.setdefault(row["type"], {}).setdefault(row["first_id"], []).append(place)
        elif row["attribute"] == "e":
            self._edges.add(row)
            start, end = row["second_id"], row["third_id"]
            self._ends.setdefault(row["first_id"], (start, end))
            self._between.setdefault((start, end), row["first_id"])
            self._leaving.setdefault(start, []).append((end, row.get("weight", 1.0)))
        else:
            raise ValueError(f"a row's 'attribute' must be 'n' or 'e', but is {row['attribute']!r}")

    def _weighted(self, node: int, kind: int) -> list[tuple[int, float]]:
        return [pair for pair in self._leaving.get(node, []) if self._nodes.types.get(pair[0]) == kind]

    def _neighbors(self, node: int, kind: int) -> list[int]:
        return [neighbor for neighbor, _ in self._weighted(node, kind)]

    @checked
    def get_all_nodes(self, node_type: int) -> np.ndarray:
        """The numbers of the nodes of this type."""
        return np.array(self._nodes.of_type(node_type), np.int32)

    @checked
    def get_all_edges(self, edge_type: int) -> np.ndarray:
        """The numbers of the edges of this type."""
        return np.array(self._edges.of_type(edge_type), np.int32)

    @checked
    def get_nodes_from_edges(self, edge_list: Ids) -> np.ndarray:
        """The start and the end of each edge."""
        return np.array([self._ends[edge] for edge in self._edges.known(edge_list)], np.int32)

    def get_edges_from_nodes(self, node_list: Sequence[Sequence[int]]) -> np.ndarray:
        """The edge for each pair (start, end), or −1."""
        self._nodes.known(node_list)
        return np.array([self._between.get((start, end), _NO_NODE) for start, end in node_list], np.int32)

    @checked
    def get_all_neighbors(
        self, node_list: Ids, neighbor_type: int, output_format: OutputFormat = OutputFormat.NORMAL
    ) -> Any:
        """The neighbours of this type of each node, laid out as `output_format` says."""
        self._nodes.of_type(neighbor_type)
        nodes = self._nodes.known(node_list)
        found = [self._neighbors(node, neighbor_type) for node in nodes]
        if output_format is OutputFormat.COO:
            return np.array([(node, other) for node, others in zip(nodes, found) for other in others], np.int32)
        if output_format is OutputFormat.CSR:
            offsets = [0, *itertools.accumulate(map(len, found[:-1]))]
            return np.array(offsets, np.int32), np.array([*itertools.chain(*found)], np.int32)
        width = max(map(len, found))
        rows = [[node, *others, *[_NO_NODE] * (width - len(others))] for node, others in zip(nodes, found)]
        return np.array(rows, np.int32)

    @checked
    def get_sampled_neighbors(
        self,
        node_list: Ids,
        neighbor_nums: Ids,
        neighbor_types: Ids,
        strategy: SamplingStrategy = SamplingStrategy.RANDOM,
    ) -> np.ndarray:
        """A row for each node: itself, a sample of its neighbours, a sample of theirs, and so on."""
        if len(neighbor_nums) != len(neighbor_types) or min(neighbor_nums, default=0) < 1:
            raise RuntimeError("each hop needs a type in 'neighbor_types', and a count above 0 in 'neighbor_nums'")
        hops = [np.array(self._nodes.known(node_list))[:, None]]
        for count, kind in zip(neighbor_nums, neighbor_types):
            self._nodes.of_type(kind)
            drawn = [self._sample(self._weighted(node, kind), count, strategy) for node in hops[-1].ravel().tolist()]
            hops.append(np.reshape(drawn, (len(hops[0]), -1)))
        return np.hstack(hops).astype(np.int32)

    def _sample(self, weighted: list[tuple[int, float]], count: int, strategy: SamplingStrategy) -> np.ndarray:
        if not weighted:
            return np.full(count, _NO_NODE)
        nodes, weights = zip(*weighted)
        if strategy is SamplingStrategy.EDGE_WEIGHT:
            return self._random.choice(nodes, count, p=np.divide(weights, sum(weights)))
        return np.concatenate([self._random.permutation(nodes) for _ in range(0, count, len(nodes))])[:count]

    @checked
    def get_neg_sampled_neighbors(self, node_list: Ids, neg_neighbor_num: int, neg_neighbor_type: int) -> np.ndarray:
        """A row for each node: itself, and a sample of the nodes that are not its neighbours."""
        candidates, places, rows = self._nodes.of_type(neg_neighbor_type), self._places[neg_neighbor_type], []
        for node in self._nodes.known(node_list):
            near = {node, *self._neighbors(node, neg_neighbor_type)}
            taken = np.array(sorted(place for other in near for place in places.get(other, [])), int)
            if not (free := len(candidates) - len(taken)):
                rows.append([node, *[_NO_NODE] * neg_neighbor_num])
                continue
            # Draw among the free places, and step over the taken ones, so that the other nodes cost nothing.
            drawn = self._random.choice(free, neg_neighbor_num, replace=neg_neighbor_num > free)
            drawn += np.searchsorted(taken - np.arange(len(taken)), drawn, side="right")
            rows.append([node, *(candidates[place] for place in drawn)])
        return np.array(rows, np.int32)

    @checked
    def get_node_feature(self, node_list: list | np.ndarray, feature_types: Ids) -> list[np.ndarray]:
        """For each feature, an array of its values at these nodes."""
        return [self._nodes.gather(node_list, feature) for feature in feature_types]

    @checked
    def get_edge_feature(self, edge_list: list | np.ndarray, feature_types: Ids) -> list[np.ndarray]:
        """For each feature, an array of its values on these edges."""
        return [self._edges.gather(edge_list, feature) for feature in feature_types]

    def graph_info(self) -> dict[str, Any]:
        """The types, counts and features of the nodes and the edges."""
        return {**self._nodes.summary(), **self._edges.summary()}

    @checked
    def random_walk(
        self,
        target_nodes: Ids,
        meta_path: Ids,
        step_home_param: Positive = 1.0,
        step_away_param: Positive = 1.0,
        default_node: int = -1,
    ) -> np.ndarray:
        """node2vec: a step back weighs 1 / step_home_param, one aside 1, and one away 1 / step_away_param."""
        starts = self._nodes.known(target_nodes)
        walks = np.full((len(starts), len(meta_path) + 1), default_node, np.int32)
        for walk, start in zip(walks, starts):
            path = [start]
            weights: dict[int, float] = {}
            for kind in meta_path:
                if not (choices := self._neighbors(path[-1], kind)):
                    break
                odds = np.array([weights.get(choice, 1 / step_away_param) for choice in choices])
                weights = {**dict.fromkeys(choices, 1.0), path[-1]: 1 / step_home_param}
                path.append(int(self._random.choice(choices, p=odds / odds.sum())))
            walk[: len(path)] = path
        return walks
