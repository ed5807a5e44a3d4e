"""The HTTP API and the page. Only `lifectl serve` imports this package."""
