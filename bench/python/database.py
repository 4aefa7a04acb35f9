"""SQLite: insert, index and query."""

import sqlite3

database = sqlite3.connect(":memory:")
database.execute("create table t(id integer primary key, kind, name)")
database.executemany(
    "insert into t values(?, ?, ?)", ((i, i % 100, f"n{i * 7919 % 100_003}") for i in range(150_000))
)
database.execute("create index by_name on t(name)")
print(sum(count for _, count in database.execute("select kind, count(distinct name) from t group by kind")))
