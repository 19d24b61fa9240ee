-- What a run builds. All of it can be rebuilt from the articles.
-- No foreign key crosses days: each day is published alone, in any order.

-- Private: a sum of hashes over each day's articles, kept by triggers, so that no run need scan the articles.
CREATE TABLE day_inputs (
    day      date PRIMARY KEY,
    articles bigint NOT NULL,
    checksum numeric NOT NULL
);

-- Private: everything that depends on one text alone, as JSON.
CREATE TABLE analyses (
    text_key text COLLATE "C" PRIMARY KEY,
    analyser text NOT NULL,
    payload  text NOT NULL
);
ALTER TABLE analyses ALTER payload SET STORAGE EXTERNAL;  -- compressing it costs more than analysing the text

-- Private: a stage's result for a day that is not yet published.
CREATE TABLE staged (
    day     date,
    input   text,
    stage   text,
    payload text NOT NULL,
    PRIMARY KEY (day, input, stage)
);
ALTER TABLE staged ALTER payload SET STORAGE EXTERNAL;

CREATE TABLE days (
    day         date PRIMARY KEY,
    method      text NOT NULL,
    window_days integer NOT NULL,
    input       text NOT NULL,
    recipe      text NOT NULL,
    articles    integer NOT NULL,
    pairs       integer NOT NULL,
    links       integer NOT NULL,
    chains      integer NOT NULL
);

CREATE TABLE stage_runs (
    day         date NOT NULL,
    stage       text NOT NULL,
    items       integer NOT NULL,
    seconds     double precision NOT NULL,
    finished_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON stage_runs (day);

CREATE TABLE pairs (
    id               text COLLATE "C" PRIMARY KEY,
    article_id       text COLLATE "C" NOT NULL,
    day              date NOT NULL,
    kind             text NOT NULL CHECK (kind IN ('reason', 'purpose', 'condition', 'concession')),
    cue              text NOT NULL,
    confidence       double precision NOT NULL,
    modality         text NOT NULL CHECK (modality IN ('fact', 'hedged', 'hypothetical', 'denied')),
    method           text NOT NULL,
    cause_text       text NOT NULL,
    cause_field      text NOT NULL,
    cause_start      integer NOT NULL,
    cause_end        integer NOT NULL,
    cause_negated    boolean NOT NULL,
    cause_direction  text,
    effect_text      text NOT NULL,
    effect_field     text NOT NULL,
    effect_start     integer NOT NULL,
    effect_end       integer NOT NULL,
    effect_negated   boolean NOT NULL,
    effect_direction text,
    subject_text     text,
    subject_start    integer,
    subject_end      integer,
    cue_start        integer,
    omitted          boolean NOT NULL,
    sentence         text NOT NULL,
    sentence_start   integer NOT NULL
);
CREATE INDEX ON pairs (day);
CREATE INDEX ON pairs (article_id);

CREATE FUNCTION event_id(label text) RETURNS text IMMUTABLE PARALLEL SAFE RETURN 'e' || left(md5(label), 16);
CREATE FUNCTION fold(value text) RETURNS text IMMUTABLE PARALLEL SAFE RETURN lower(normalize(value, NFKC) COLLATE "C");

-- `name` is the label after the analyst's aliases. Events with one name are one node in every answer.
CREATE TABLE events (
    id       text COLLATE "C" PRIMARY KEY,
    label    text NOT NULL,
    reversed boolean NOT NULL,
    falls    boolean NOT NULL,
    name     text NOT NULL,
    folded   text COLLATE "C" NOT NULL GENERATED ALWAYS AS (fold(name)) STORED
);
CREATE INDEX ON events (id) WHERE name <> label;

-- One row for each cause event and effect event of a pair. It repeats what answers filter and count by.
CREATE TABLE pair_edges (
    pair_id         text COLLATE "C" NOT NULL,
    cause_event     text COLLATE "C" NOT NULL,
    effect_event    text COLLATE "C" NOT NULL,
    cause_specific  boolean NOT NULL,
    effect_specific boolean NOT NULL,
    day             date NOT NULL,
    article_id      text COLLATE "C" NOT NULL,
    source          text COLLATE "C" NOT NULL,
    sentence_key    text COLLATE "C" NOT NULL,
    kind            text COLLATE "C" NOT NULL,
    modality        text COLLATE "C" NOT NULL,
    confidence      double precision NOT NULL
);
CREATE INDEX ON pair_edges (pair_id);
CREATE INDEX ON pair_edges (cause_event, day);
CREATE INDEX ON pair_edges (effect_event, day);
CREATE INDEX ON pair_edges (day);

CREATE TABLE topics (
    day       date,
    id        integer,
    share     double precision NOT NULL,
    words     text[] NOT NULL,
    coherence double precision NOT NULL,
    PRIMARY KEY (day, id)
);

CREATE TABLE links (
    from_pair     text COLLATE "C",
    to_pair       text COLLATE "C",
    day           date NOT NULL,
    jaccard       double precision NOT NULL,
    jaccard_prime double precision NOT NULL,
    topic_id      integer,
    basis         text NOT NULL CHECK (basis IN ('words', 'topic')),
    score         double precision NOT NULL,
    from_event    text COLLATE "C" NOT NULL,
    to_event      text COLLATE "C" NOT NULL,
    PRIMARY KEY (from_pair, to_pair)
);
CREATE INDEX ON links (to_pair);
CREATE INDEX ON links (day);

CREATE TABLE chains (
    id       text COLLATE "C" PRIMARY KEY,
    day      date NOT NULL,
    length   integer NOT NULL,
    score    double precision NOT NULL,
    text     text NOT NULL,
    nodes    text[] NOT NULL,
    pair_ids text[] COLLATE "C" NOT NULL
);
CREATE INDEX ON chains (day);
CREATE INDEX ON chains (score DESC, id);
CREATE INDEX ON chains USING hash (text);

-- A step keeps its own evidence, since its pair may belong to an earlier day that is not published or is outdated.
CREATE TABLE chain_steps (
    chain_id    text COLLATE "C",
    position    integer,
    pair_id     text COLLATE "C" NOT NULL,
    day         date NOT NULL,
    article_id  text COLLATE "C" NOT NULL,
    kind        text NOT NULL,
    modality    text NOT NULL,
    cause_text  text NOT NULL,
    effect_text text NOT NULL,
    sentence    text NOT NULL,
    basis       text,
    PRIMARY KEY (chain_id, position)
);
CREATE INDEX ON chain_steps (pair_id);
CREATE INDEX ON chain_steps (day);

-- The spellings that labels use, copied from the model so that plain SQL can read a phrase.
CREATE TABLE builtin_aliases (
    alias     text PRIMARY KEY,
    canonical text NOT NULL
);

-- One answer of causes_of, effects_of or paths_between, with what is needed to walk on from it.
CREATE TYPE walked AS (
    event     text,
    label     text,
    depth     integer,
    support   integer,
    facts     integer,
    forecasts integer,
    outlets   integer,
    first_day date,
    last_day  date,
    kinds     text[],
    pooled    integer,
    path      text[],
    weakest   integer,
    pair_ids  text[],
    arrived   boolean,
    nodes     text[],
    members   text[],
    reach     datemultirange
);
