"""Serve the database as live, read-only pages.

`app` has the routes and guards them. `overview`, `runs` and `versions` build each page as a
report's `Summary` and `Section`s, from parts that `cache` keeps between polls.
"""
