import pytest

from tests.crawl.shops import TeaShop
from tests.retrieval.servers import closed_port, credentials, serve, shop

__all__ = ["closed_port", "credentials", "serve", "shop"]


@pytest.fixture
def teas(serve):
    return TeaShop(serve)
