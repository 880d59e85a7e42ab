from tests.retrieval.chromium import headless_shell
from tests.retrieval.drivers import driver, drivers_for
from tests.retrieval.servers import closed_port, credentials, serve, shop

__all__ = ["closed_port", "credentials", "driver", "headless_shell", "serve", "shop"]


def pytest_generate_tests(metafunc):
    drivers = drivers_for(metafunc.definition.path.stem, metafunc.definition.name)
    metafunc.parametrize("driver", drivers, indirect=True)
