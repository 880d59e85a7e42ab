from uuid import uuid4

import pytest

from tests.crawl import shops
from tests.crawl.shops import TeaShop
from tests.retrieval.servers import closed_port, credentials, serve, shop

__all__ = ["closed_port", "credentials", "serve", "shop"]


@pytest.fixture
def address(postgres):
    """The address of a job that does not exist yet."""
    return f"{postgres.url}#{uuid4().hex}"


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def either_store(request, monkeypatch):
    """Runs a test twice: `job_of` makes files, and then jobs in PostgreSQL."""
    if request.param == "postgres":
        address = request.getfixturevalue("address")
        monkeypatch.setattr(shops, "place_of", lambda folder, name: f"{address}-{name}")
    return request.param


@pytest.fixture
def teas(serve):
    return TeaShop(serve)
