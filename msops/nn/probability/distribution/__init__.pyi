# Written by `python tests/tools/regenerate.py`. msops reads it too, to import each name on first use.
from .discrete import Bernoulli as Bernoulli
from .positive import Beta as Beta
from .discrete import Categorical as Categorical
from .location_scale import Cauchy as Cauchy
from .base import Distribution as Distribution
from .positive import Exponential as Exponential
from .positive import Gamma as Gamma
from .discrete import Geometric as Geometric
from .location_scale import Gumbel as Gumbel
from .location_scale import LogNormal as LogNormal
from .location_scale import Logistic as Logistic
from .location_scale import Normal as Normal
from .discrete import Poisson as Poisson
from .transformed import TransformedDistribution as TransformedDistribution
from .location_scale import Uniform as Uniform
