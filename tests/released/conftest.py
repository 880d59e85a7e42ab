from tests.retrieval.servers import serve

__all__ = ["serve"]
