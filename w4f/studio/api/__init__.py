"""The routes that the studio's page calls."""
