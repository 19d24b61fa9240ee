-- What the daily DAG knows of the configured archives.

-- A file is read again only when its stamp (size and time of change) differs.
CREATE TABLE archive_files (
    path  text PRIMARY KEY,
    stamp text NOT NULL
);

-- Days that came from an archive. Old ones wait for a backfill, so that naming an archive starts no years of work.
CREATE TABLE archive_days (
    day date PRIMARY KEY
);
