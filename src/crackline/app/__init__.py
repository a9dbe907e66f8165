"""The review page and its server. docs/http-api.md describes the routes."""
