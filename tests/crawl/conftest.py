from tests.retrieval.servers import closed_port, credentials, serve, shop

__all__ = ["closed_port", "credentials", "serve", "shop"]
