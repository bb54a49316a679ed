-- The tables of codebase.sqlite. docs/store.md describes them.
return {
  VERSION = 1,
  -- Raise it whenever a recorded question or answer comes to mean something else.
  KEPT_RUN_FORMAT = 1,
  TABLES = [[
    CREATE TABLE subjects (id INTEGER PRIMARY KEY, kind BLOB NOT NULL, name BLOB NOT NULL, UNIQUE (name, kind));
    CREATE TABLE answers (
      id INTEGER PRIMARY KEY, question BLOB NOT NULL, answer BLOB NOT NULL, digest INTEGER NOT NULL
    );
    CREATE INDEX answers_by_digest ON answers (digest);
    CREATE TABLE dependencies (
      id INTEGER PRIMARY KEY, subject INTEGER NOT NULL, stamp BLOB NOT NULL, kind BLOB NOT NULL, via BLOB,
      answers BLOB, digest INTEGER NOT NULL
    );
    CREATE INDEX dependencies_by_digest ON dependencies (digest);
    CREATE TABLE runs (
      id INTEGER PRIMARY KEY AUTOINCREMENT, test BLOB NOT NULL, format INTEGER NOT NULL, recipe BLOB NOT NULL,
      used INTEGER NOT NULL, ms REAL NOT NULL, idle INTEGER NOT NULL, witnesses BLOB NOT NULL, subjects BLOB NOT NULL
    );
    CREATE INDEX runs_by_test ON runs (test, used);
    CREATE TABLE bodies (run INTEGER PRIMARY KEY, dependencies BLOB NOT NULL, output BLOB);
    CREATE TRIGGER run_dropped AFTER DELETE ON runs BEGIN DELETE FROM bodies WHERE run = old.id; END;
    CREATE TABLE histories (
      test BLOB PRIMARY KEY, file BLOB NOT NULL, ended INTEGER NOT NULL, ms REAL NOT NULL, failed INTEGER NOT NULL,
      unkept BLOB, counted INTEGER, depth BLOB
    ) WITHOUT ROWID;
    CREATE TABLE memos (key BLOB PRIMARY KEY, made INTEGER NOT NULL, value BLOB NOT NULL);
    CREATE TABLE checkouts (root BLOB PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE notes (key BLOB PRIMARY KEY, value BLOB NOT NULL);
  ]],
}
