"""One module a simulator. Each has `prepare(case, rows, **settings)`, which returns a `Step`."""
