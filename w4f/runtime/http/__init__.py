"""Fetching over HTTP: redirects, cookies, logins, retries and secrets."""
