-- Stories: a window's related articles, their subject, and what caused it and followed from it.
-- Like a chain, a story keeps its own evidence, since its articles may belong to days that are not published.

-- `reports` counts the copies of one wire story once. A story with no title has no subject.
CREATE TABLE stories (
    id          text COLLATE "C" PRIMARY KEY,
    day         date NOT NULL,
    first_day   date NOT NULL,
    subject     text,
    articles    integer NOT NULL,
    reports     integer NOT NULL,
    causes      integer NOT NULL,
    effects     integer NOT NULL,
    untitled    boolean NOT NULL GENERATED ALWAYS AS (subject IS NULL) STORED  -- a column, so that listings use the index
);
CREATE INDEX ON stories (day);
CREATE INDEX ON stories (reports DESC, untitled, causes DESC, day DESC, id);

-- `report` is the id of the article's first copy, which is its own id for an original.
CREATE TABLE story_articles (
    story_id   text COLLATE "C",
    article_id text COLLATE "C",
    day        date NOT NULL,
    report     text COLLATE "C" NOT NULL,
    subject    text,
    PRIMARY KEY (story_id, article_id)
);
CREATE INDEX ON story_articles (article_id);
CREATE INDEX ON story_articles (day);

-- cause → subject. `weight` adds up the best score that each report gives the cause; `support` counts those reports.
CREATE TABLE story_causes (
    story_id text COLLATE "C",
    rank     integer,
    day      date NOT NULL,
    label    text NOT NULL,
    kind     text NOT NULL,
    weight   double precision NOT NULL,
    support  integer NOT NULL,
    PRIMARY KEY (story_id, rank)
);
CREATE INDEX ON story_causes (day);

-- subject → effect.
CREATE TABLE story_effects (LIKE story_causes INCLUDING ALL);

-- The members of each cause and effect, best first. The headline method's have no pair.
CREATE TABLE story_statements (
    story_id   text COLLATE "C",
    role       text CHECK (role IN ('cause', 'effect')),
    rank       integer,
    position   integer,
    day        date NOT NULL,
    article_id text COLLATE "C" NOT NULL,
    report     text COLLATE "C" NOT NULL,
    pair_id    text COLLATE "C",
    label      text NOT NULL,
    score      double precision NOT NULL,
    kind       text NOT NULL,
    modality   text NOT NULL,
    span_text  text NOT NULL,
    span_field text NOT NULL,
    span_start integer NOT NULL,
    span_end   integer NOT NULL,
    sentence   text NOT NULL,
    PRIMARY KEY (story_id, role, rank, position)
);
CREATE INDEX ON story_statements (day);
