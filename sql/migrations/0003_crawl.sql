-- The crawler's memory. It holds no article text, and no feed's login or key.

CREATE TABLE crawl_feeds (
    id            text COLLATE "C" PRIMARY KEY,  -- a hash of the whole URL
    url           text NOT NULL,                 -- as it may be shown
    source        text,
    first_tried   timestamptz NOT NULL DEFAULT now(),
    last_success  timestamptz,
    last_error    text,
    last_error_at timestamptz,
    newest_item   timestamptz
);

-- The conditional headers for each feed or sitemap, by a hash of its URL.
CREATE TABLE crawl_validators (
    id      text COLLATE "C" PRIMARY KEY,
    headers jsonb NOT NULL
);

CREATE TABLE crawl_pages (
    url          text PRIMARY KEY,              -- canonical
    link         text NOT NULL,                 -- as listed
    feed_id      text COLLATE "C" NOT NULL REFERENCES crawl_feeds ON DELETE CASCADE,
    versions     jsonb NOT NULL,                -- feed id → a hash of its entry; a new hash means a correction
    trusted      boolean NOT NULL,              -- listed by a private address, so it may be private
    backfill     boolean NOT NULL,
    published_at timestamptz,
    due_at       timestamptz DEFAULT now(),     -- null when there is nothing more to do
    attempts     integer NOT NULL DEFAULT 0,    -- failures since the last success
    error        text,
    validators   jsonb NOT NULL DEFAULT '{}',
    was_read     boolean NOT NULL DEFAULT false,
    article_url  text                           -- where its article was stored, after redirects
);
CREATE INDEX ON crawl_pages (feed_id) WHERE due_at IS NOT NULL;
CREATE INDEX ON crawl_pages (feed_id, published_at);

-- Retry-After outlasts a crawl.
CREATE TABLE crawl_pauses (
    origin text PRIMARY KEY,
    until  timestamptz NOT NULL
);
