# Written by `python tests/tools/regenerate.py`. msops reads it too, to import each name on first use.
from .management import DEFAULT_BACKEND as DEFAULT_BACKEND
from .management import DEFAULT_WORLD_COMM_GROUP as DEFAULT_WORLD_COMM_GROUP
from .management import GlobalComm as GlobalComm
from .management import HCCL_WORLD_COMM_GROUP as HCCL_WORLD_COMM_GROUP
from .management import MCCL_WORLD_COMM_GROUP as MCCL_WORLD_COMM_GROUP
from .management import NCCL_WORLD_COMM_GROUP as NCCL_WORLD_COMM_GROUP
from .management import create_group as create_group
from .management import destroy_group as destroy_group
from .management import get_group_rank_from_world_rank as get_group_rank_from_world_rank
from .management import get_group_size as get_group_size
from .management import get_local_rank as get_local_rank
from .management import get_local_rank_size as get_local_rank_size
from .management import get_rank as get_rank
from .management import get_world_rank_from_group_rank as get_world_rank_from_group_rank
from .management import init as init
from .management import release as release
