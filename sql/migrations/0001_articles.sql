-- What cannot be rebuilt: the articles and the analyst's corrections.

CREATE TABLE articles (
    id           text COLLATE "C" PRIMARY KEY,
    source       text NOT NULL DEFAULT '',
    url          text,
    title        text NOT NULL DEFAULT '',
    body         text NOT NULL,
    published_at timestamptz NOT NULL,
    day          date NOT NULL GENERATED ALWAYS AS ((published_at AT TIME ZONE INTERVAL '9 hours')::date) STORED,
    partial      boolean NOT NULL DEFAULT false,
    meta         jsonb NOT NULL DEFAULT '{}',
    text_key     text COLLATE "C" NOT NULL GENERATED ALWAYS AS (md5(md5(title) || body)) STORED
);
CREATE INDEX ON articles (day);
CREATE INDEX ON articles (text_key);

CREATE TABLE refused (
    file   text NOT NULL,
    row    bigint,
    reason text NOT NULL
);
CREATE INDEX ON refused USING hash (file);

-- What `forget` removed. Ingest and the crawler pass over these.
CREATE TABLE forgotten (
    kind  text NOT NULL CHECK (kind IN ('id', 'url', 'source')),
    value text NOT NULL
);
CREATE INDEX ON forgotten USING hash (value);

CREATE TABLE aliases (
    alias     text PRIMARY KEY CHECK (btrim(alias) <> ''),
    canonical text NOT NULL CHECK (btrim(canonical) <> '' AND canonical <> alias)
);

-- A pair's id is its day, then a hash of its article's id and its two texts. Marks go by the hash alone,
-- so they hold through a rerun, a new model, a corrected article and a changed date.
CREATE FUNCTION pair_key(pair_id text) RETURNS text IMMUTABLE PARALLEL SAFE RETURN right(pair_id, 16);

CREATE TABLE wrong_pairs (
    pair_id text COLLATE "C" PRIMARY KEY,
    note    text
);

CREATE TABLE wrong_links (
    from_pair text COLLATE "C",
    to_pair   text COLLATE "C",
    note      text,
    PRIMARY KEY (from_pair, to_pair)
);
