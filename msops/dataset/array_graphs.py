"""Graphs that are given as arrays, with names for their types and features, and data sets of such graphs."""

from __future__ import annotations

import re
from collections import defaultdict
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ..core.checks import checked
from ..formats.atomic import replacing
from .files import blaming, folder, visible
from .graphs import GraphData, OutputFormat, SamplingStrategy
from .sources.python import GeneratorDataset

__all__ = ["Graph", "InMemoryGraphDataset"]


class Graph(GraphData):
    """`edges` is a row of starts over a row of ends. A feature has a row for each node or edge; a type is a name."""

    @checked
    def __init__(
        self,
        edges: list | np.ndarray,
        node_feat: dict | None = None,
        edge_feat: dict | None = None,
        graph_feat: dict | None = None,
        node_type: list | np.ndarray | None = None,
        edge_type: list | np.ndarray | None = None,
        num_parallel_workers: int | None = None,
        working_mode: Literal["local", "client", "server"] = "local",
        hostname: str = "127.0.0.1",
        port: int = 50051,
        num_client: int = 1,
        auto_shutdown: bool = True,
    ) -> None:
        ends = np.asarray(edges)
        if ends.ndim != 2 or len(ends) != 2 or not ends.size or ends.min() < 0 or (ends % 1).any():
            raise ValueError(f"'edges' must be two rows of nodes' numbers, from 0, but has shape {ends.shape}")
        ends = ends.astype(np.int64)
        self._start_empty()
        self._names: dict[str, list[str]] = {}  # GraphData knows each name by its place in these
        self._graph_features = {name: np.array(value) for name, value in (graph_feat or {}).items()}
        self._arrays = {"edges": ends.astype(np.int32)} | {
            f"graph_feat_{k}": v for k, v in self._graph_features.items()
        }
        self._fill("node", [{}] * (ends.max() + 1), node_type, node_feat or {})
        links = [{"second_id": start, "third_id": end} for start, end in ends.T.tolist()]
        self._fill("edge", links, edge_type, edge_feat or {})

    def _fill(self, kind: str, rows: list[dict[str, int]], types: Any, features: dict[str, Any]) -> None:
        arrays = {f"{kind}_type": np.array(["0"] * len(rows) if types is None else types, str)}
        arrays |= {f"{kind}_feat_{name}": np.array(values) for name, values in features.items()}
        for name, array in arrays.items():
            if array.shape[:1] != (len(rows),):
                raise ValueError(f"there are {len(rows)} {kind}s, but {name} has shape {array.shape}")
        names, numbers = np.unique(arrays[f"{kind}_type"], return_inverse=True)
        self._names |= {f"{kind}_type": names.tolist(), f"{kind}_feature_type": list(features)}
        self._arrays |= arrays
        shared = {"attribute": kind[0], f"{kind}_feature_index": np.arange(len(features))}
        for item, (row, number) in enumerate(zip(rows, numbers.tolist())):
            values = {f"{kind}_feature_{i}": arrays[f"{kind}_feat_{name}"][item] for i, name in enumerate(features)}
            self._add({"first_id": item, "type": number, **shared, **row, **values})

    def _numbers(self, kind: str, names: Any) -> list[int]:
        if unknown := set(names) - set(self._names[kind]):
            raise ValueError(f"the graph has no {kind} {unknown.pop()!r}; it has {self._names[kind]}")
        return [self._names[kind].index(name) for name in names]

    def get_all_nodes(self, node_type: Any) -> np.ndarray:
        return super().get_all_nodes(*self._numbers("node_type", [node_type]))

    def get_all_edges(self, edge_type: Any) -> np.ndarray:
        return super().get_all_edges(*self._numbers("edge_type", [edge_type]))

    def get_all_neighbors(
        self, node_list: Any, neighbor_type: Any, output_format: OutputFormat = OutputFormat.NORMAL
    ) -> Any:
        return super().get_all_neighbors(node_list, self._numbers("node_type", [neighbor_type])[0], output_format)

    def get_sampled_neighbors(
        self,
        node_list: Any,
        neighbor_nums: Any,
        neighbor_types: Any,
        strategy: SamplingStrategy = SamplingStrategy.RANDOM,
    ) -> np.ndarray:
        types = self._numbers("node_type", neighbor_types)
        return super().get_sampled_neighbors(node_list, neighbor_nums, types, strategy)

    def get_neg_sampled_neighbors(self, node_list: Any, neg_neighbor_num: int, neg_neighbor_type: Any) -> np.ndarray:
        (kind,) = self._numbers("node_type", [neg_neighbor_type])
        return super().get_neg_sampled_neighbors(node_list, neg_neighbor_num, kind)

    def get_node_feature(self, node_list: Any, feature_types: Any) -> list[np.ndarray]:
        return super().get_node_feature(node_list, self._numbers("node_feature_type", feature_types))

    def get_edge_feature(self, edge_list: Any, feature_types: Any) -> list[np.ndarray]:
        return super().get_edge_feature(edge_list, self._numbers("edge_feature_type", feature_types))

    def get_graph_feature(self, feature_types: list[str]) -> list[np.ndarray]:
        """These features of the whole graph."""
        if unknown := set(feature_types) - set(self._graph_features):
            raise ValueError(f"the graph has no feature {unknown.pop()!r}; it has {list(self._graph_features)}")
        return [self._graph_features[name].copy() for name in feature_types]

    def graph_info(self) -> dict[str, Any]:
        numbered = super().graph_info()
        facts: dict[str, Any] = {kind: list(names) for kind, names in self._names.items()}
        for kind in "node", "edge":
            facts[f"{kind}_num"] = dict(zip(facts[f"{kind}_type"], numbered[f"{kind}_num"].values()))
        return facts | {"graph_feature_type": list(self._graph_features)}


class _Rows:
    """What the subclass offers by index, kept apart from the data set's own length and iteration."""

    def __init__(self, owner: Any) -> None:
        self.owner = owner

    def __len__(self) -> int:
        return self.owner.__len__()

    def __getitem__(self, index: int) -> Any:
        return self.owner[index]


class InMemoryGraphDataset(GeneratorDataset):
    """A subclass fills `graphs` in `process`, and defines `__getitem__` and `__len__`.

    The graphs are saved in `save_dir`, and later runs load them from there instead.
    """

    def __init__(
        self,
        data_dir: Any,
        save_dir: str = "./processed",
        column_names: Any = "graph",
        num_samples: int | None = None,
        num_parallel_workers: int = 1,
        shuffle: bool | None = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        python_multiprocessing: bool = True,
        max_rowsize: int = 6,
    ) -> None:
        self.graphs: list[Graph] = []
        self.data_dir, self.save_dir, self.processed_path = data_dir, save_dir, str(folder(data_dir) / save_dir)
        if type(self).process is not InMemoryGraphDataset.process:
            Path(self.processed_path).mkdir(parents=True, exist_ok=True)
            if visible(Path(self.processed_path)):
                self._own("load", self._load_graphs)()
            else:
                self.process()
                self._own("save", self._save_graphs)()
        super().__init__(
            _Rows(self),
            column_names,
            None,
            None,
            num_samples,
            num_parallel_workers,
            shuffle,
            None,
            num_shards,
            shard_id,
        )

    def _own(self, name: str, default: Any) -> Any:
        """A subclass may save and load its graphs itself, by methods whose names mean other things in a Dataset."""
        return default if getattr(type(self), name) is getattr(GeneratorDataset, name) else getattr(self, name)

    @property
    def entries(self) -> Any:  # type: ignore[override]
        return self.source

    def __len__(self) -> int:
        return len(self.graphs)

    def __getitem__(self, index: int) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define __getitem__")

    def process(self) -> None:
        """Read the raw files in `data_dir` into `graphs`."""
        raise NotImplementedError(f"{type(self).__name__} must define process")

    def _save_graphs(self) -> None:
        """All go into one file, so that an interrupted run leaves no part that passes for the whole."""
        arrays = {
            f"graph_{i}_{name}": array for i, one in enumerate(self.graphs) for name, array in one._arrays.items()
        }
        with replacing(Path(self.processed_path, f"graph_0_{len(self.graphs) - 1}.npz")) as file:
            np.savez(file, **arrays)  # type: ignore[arg-type]

    def _load_graphs(self) -> None:
        """Read what this class, or MindSpore's, has saved."""
        found: dict[int, dict[str, Any]] = defaultdict(lambda: defaultdict(dict))
        for path in Path(self.processed_path).glob("graph_*.npz"):
            with blaming(path), np.load(path) as arrays:
                for key, array in arrays.items():
                    number, kind, name = re.findall(r"^graph_(\d+)_(edges|[a-z]+_type|[a-z]+_feat)_?(.*)", key)[0]
                    found[int(number)][kind] = found[int(number)][kind] | {name: array} if name else array
        self.graphs = [Graph(**found[number]) for number in sorted(found)]
