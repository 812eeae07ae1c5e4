"""HTML pages that need no network: `page` is the machinery, and `flight` the report on a log."""
