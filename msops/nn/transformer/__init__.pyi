# Written by `python tests/tools/regenerate.py`. msops reads it too, to import each name on first use.
from .attention import AttentionMask as AttentionMask
from .tokens import CrossEntropyLoss as CrossEntropyLoss
from .configs import EmbeddingOpParallelConfig as EmbeddingOpParallelConfig
from .feed_forward import FeedForward as FeedForward
from .attention import FixedSparseAttention as FixedSparseAttention
from .configs import MoEConfig as MoEConfig
from .attention import MultiHeadAttention as MultiHeadAttention
from .configs import OpParallelConfig as OpParallelConfig
from .stacks import Transformer as Transformer
from .stacks import TransformerDecoder as TransformerDecoder
from .layers import TransformerDecoderLayer as TransformerDecoderLayer
from .stacks import TransformerEncoder as TransformerEncoder
from .layers import TransformerEncoderLayer as TransformerEncoderLayer
from .configs import TransformerOpParallelConfig as TransformerOpParallelConfig
from .configs import TransformerRecomputeConfig as TransformerRecomputeConfig
from .tokens import VocabEmbedding as VocabEmbedding
