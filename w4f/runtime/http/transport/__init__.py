"""Connections: what sends one request and reads its response, blocking or awaited."""
