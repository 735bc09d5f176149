"""The desktop window: `state` holds data and threads, the other packages draw it."""
