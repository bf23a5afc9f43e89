# Written by `python tests/tools/regenerate.py`. msops reads it too, to import each name on first use.
from .batching import BatchDataset as BatchDataset
from .batching import BatchInfo as BatchInfo
from .batching import BucketBatchByLengthDataset as BucketBatchByLengthDataset
from .caching import CachedDataset as CachedDataset
from .joining import ConcatDataset as ConcatDataset
from .selection import FilterDataset as FilterDataset
from .mapping import MapDataset as MapDataset
from .selection import ProjectDataset as ProjectDataset
from .selection import RenameDataset as RenameDataset
from .selection import RepeatDataset as RepeatDataset
from .selection import ShuffleDataset as ShuffleDataset
from .selection import SkipDataset as SkipDataset
from .selection import SyncWaitDataset as SyncWaitDataset
from .selection import TakeDataset as TakeDataset
from .selection import TransferDataset as TransferDataset
from .joining import ZipDataset as ZipDataset
