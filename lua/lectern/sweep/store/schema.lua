-- The layout of a store, as the steps from an empty file to each version. doc/formats.md describes it.
local schema = { APPLICATION_ID = 0x4C43544E } -- "LCTN"

schema.STEPS = {
  {
    [[CREATE TABLE sweeps (id INTEGER PRIMARY KEY, name TEXT NOT NULL, digest TEXT NOT NULL,
      parts TEXT, parameters TEXT, grid BLOB, shard TEXT, share INTEGER, script TEXT, seed INTEGER,
      lectern TEXT, created TEXT, used INTEGER, UNIQUE (name, digest))]],
    [[CREATE TABLE cells (id INTEGER PRIMARY KEY, sweep INTEGER NOT NULL REFERENCES sweeps,
      key BLOB NOT NULL, status TEXT, seconds REAL, finished TEXT, kernel TEXT, message TEXT,
      outcome BLOB, UNIQUE (sweep, key))]],
    ("PRAGMA application_id = %d"):format(schema.APPLICATION_ID),
  },
  {
    "ALTER TABLE sweeps ADD COLUMN planned INTEGER",
    "ALTER TABLE sweeps ADD COLUMN launch TEXT",
    "ALTER TABLE cells ADD COLUMN inputs BLOB",
    "ALTER TABLE cells ADD COLUMN checksum TEXT",
    [[CREATE TABLE set_aside (sweep INTEGER NOT NULL REFERENCES sweeps, key BLOB NOT NULL, finished TEXT,
      kernel TEXT, outcome BLOB, inputs BLOB, checksum TEXT, UNIQUE (sweep, key, inputs))]],
    [[CREATE VIEW progress AS SELECT sweeps.id AS id, name, used, planned,
      count(CASE WHEN status = 'done' THEN 1 END) AS done,
      count(CASE WHEN status = 'diverged' THEN 1 END) AS diverged, count(message) AS failed,
      planned - count(CASE WHEN status IN ('done', 'diverged') THEN 1 END) AS missing
      FROM sweeps LEFT JOIN cells ON sweep = sweeps.id GROUP BY sweeps.id]],
  },
}

schema.VERSION = #schema.STEPS

return schema
