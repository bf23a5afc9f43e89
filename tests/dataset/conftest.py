from tests.train.conftest import warned  # noqa: F401
