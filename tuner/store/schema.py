"""Our tables, which docs/methods/storage.md describes. A change needs a FORMAT and a migration."""

FORMAT_1 = (
    "CREATE TABLE tuner_meta (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    """CREATE TABLE tuner_runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        uuid TEXT NOT NULL UNIQUE,
        name TEXT NOT NULL UNIQUE,
        kind TEXT NOT NULL,
        created TEXT NOT NULL,
        fingerprint TEXT NOT NULL,
        description TEXT NOT NULL
    )""",
    """CREATE TABLE tuner_notes (
        run INTEGER NOT NULL REFERENCES tuner_runs ON DELETE CASCADE,
        topic TEXT NOT NULL,
        number INTEGER NOT NULL,
        content TEXT NOT NULL,
        PRIMARY KEY (run, topic, number)
    )""",
    """CREATE TABLE tuner_contests (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        run INTEGER NOT NULL REFERENCES tuner_runs ON DELETE CASCADE,
        stage INTEGER NOT NULL,
        round INTEGER NOT NULL,
        start INTEGER NOT NULL,
        purpose TEXT NOT NULL,
        names TEXT NOT NULL,
        seatings TEXT NOT NULL,
        blocks INTEGER NOT NULL,
        subject TEXT NOT NULL,
        blamed TEXT,
        copies INTEGER NOT NULL DEFAULT 0,
        UNIQUE (run, start)
    )""",
    """CREATE TABLE tuner_blocks (
        contest INTEGER NOT NULL REFERENCES tuner_contests ON DELETE CASCADE,
        number INTEGER NOT NULL,
        seed INTEGER NOT NULL,
        ranks TEXT,
        scores TEXT,
        tags INTEGER,
        PRIMARY KEY (contest, number)
    ) WITHOUT ROWID""",
    "CREATE TABLE tuner_tags (id INTEGER PRIMARY KEY, content TEXT NOT NULL UNIQUE)",
    """CREATE TABLE tuner_failures (
        contest INTEGER NOT NULL REFERENCES tuner_contests ON DELETE CASCADE,
        block INTEGER NOT NULL,
        game INTEGER NOT NULL,
        seed INTEGER NOT NULL,
        player INTEGER,
        timed_out INTEGER NOT NULL,
        reason TEXT NOT NULL,
        command TEXT NOT NULL,
        detail TEXT NOT NULL
    )""",
    "CREATE INDEX tuner_failures_by_contest ON tuner_failures (contest)",
    "INSERT INTO tuner_meta VALUES ('format', '1')",
)
"""The statements that create an empty database of format 1."""

FORMAT_2 = (
    """CREATE TABLE tuner_files (
        id INTEGER PRIMARY KEY,
        digest TEXT NOT NULL UNIQUE,
        content BLOB NOT NULL
    )""",
    "CREATE TABLE tuner_snapshots (digest TEXT PRIMARY KEY, manifest BLOB NOT NULL)",
    """CREATE TABLE tuner_records (
        contest INTEGER NOT NULL REFERENCES tuner_contests ON DELETE CASCADE,
        block INTEGER NOT NULL,
        game INTEGER NOT NULL,
        content BLOB NOT NULL,
        PRIMARY KEY (contest, block, game)
    )""",
)
"""What format 2 adds: only new tables and their indexes, so that format 1 reads unchanged."""

FORMAT_3 = (
    """CREATE TABLE tuner_snapshot_uses (
        run INTEGER NOT NULL REFERENCES tuner_runs ON DELETE CASCADE,
        snapshot TEXT NOT NULL REFERENCES tuner_snapshots,
        PRIMARY KEY (run, snapshot)
    ) WITHOUT ROWID""",
    "CREATE INDEX tuner_uses_by_snapshot ON tuner_snapshot_uses (snapshot)",
    """CREATE TABLE tuner_untried_snapshots (
        snapshot TEXT PRIMARY KEY REFERENCES tuner_snapshots ON DELETE CASCADE
    )""",
    """CREATE TABLE tuner_stats (
        contest INTEGER NOT NULL REFERENCES tuner_contests ON DELETE CASCADE,
        block INTEGER NOT NULL,
        content TEXT NOT NULL,
        PRIMARY KEY (contest, block)
    ) WITHOUT ROWID""",
)
"""What format 3 adds. Its JSON has more keys too: typed records, and pins and times in manifests.

Older rows are never rewritten, but brought up to date as they are read.
"""

STEPS = (FORMAT_1, FORMAT_2, FORMAT_3)
"""For each format, the statements that make it from the one before."""
FORMAT = len(STEPS)
"""The format that this release writes. It reads the earlier ones too."""
