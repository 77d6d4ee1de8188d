"""One SELECT over the tables of some files. DuckDB runs in a worker, and only there."""

from .database import Database, QueryResult, has_sql

__all__ = ["Database", "QueryResult", "has_sql"]
