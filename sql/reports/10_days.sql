-- Which days need a run.

CREATE OR REPLACE FUNCTION article_checksum(article articles) RETURNS numeric STABLE
RETURN ('x' || left(md5(concat_ws(
    ' ', md5(article.id), md5(article.source), article.text_key, extract(epoch FROM article.published_at), article.partial
)), 16))::bit(64)::bigint;

-- Triggers, so that a change made in plain SQL makes its days stale too.
CREATE OR REPLACE FUNCTION count_articles() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    sign integer := TG_ARGV[0];
BEGIN
    INSERT INTO day_inputs
    SELECT day, sign * count(*), sign * sum(article_checksum(changed)) FROM changed GROUP BY day ORDER BY day
    ON CONFLICT (day) DO UPDATE
    SET articles = day_inputs.articles + excluded.articles, checksum = day_inputs.checksum + excluded.checksum;
    IF sign < 0 THEN
        DELETE FROM analyses
        WHERE text_key IN (SELECT text_key FROM changed)
          AND NOT EXISTS (SELECT FROM articles WHERE articles.text_key = analyses.text_key);
    END IF;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER inserted AFTER INSERT ON articles REFERENCING NEW TABLE AS changed
EXECUTE FUNCTION count_articles(1);
CREATE OR REPLACE TRIGGER updated_to AFTER UPDATE ON articles REFERENCING NEW TABLE AS changed
EXECUTE FUNCTION count_articles(1);
CREATE OR REPLACE TRIGGER updated_from AFTER UPDATE ON articles REFERENCING OLD TABLE AS changed
EXECUTE FUNCTION count_articles('-1');
CREATE OR REPLACE TRIGGER deleted AFTER DELETE ON articles REFERENCING OLD TABLE AS changed
EXECUTE FUNCTION count_articles('-1');

CREATE OR REPLACE FUNCTION uncount_articles() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    TRUNCATE day_inputs, analyses;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER truncated AFTER TRUNCATE ON articles EXECUTE FUNCTION uncount_articles();

-- A hash of the articles in a day's window.
CREATE OR REPLACE FUNCTION window_input(last_day date, window_days integer) RETURNS text STABLE
RETURN (
    SELECT md5(coalesce(string_agg(concat_ws(' ', last_day - day, articles, checksum), ',' ORDER BY day), ''))
    FROM day_inputs
    WHERE day > last_day - window_days AND day <= last_day AND articles > 0
);

-- A day is stale until it is published, and again once its window's articles change. It is judged by the window
-- that it was published with, so that a new setting makes it outdated and not stale.
CREATE OR REPLACE VIEW day_status AS
SELECT day,
       coalesce(day_inputs.articles, 0) AS articles,
       days.day IS NOT NULL AS published,
       days.day IS NULL OR days.input <> window_input(day, days.window_days) AS stale,
       days.recipe
FROM (SELECT * FROM day_inputs WHERE articles > 0) AS day_inputs
FULL JOIN days USING (day);

CREATE OR REPLACE VIEW daily_counts AS
SELECT day, day_status.articles, pairs, links, chains,
       (SELECT count(*) FROM topics WHERE topics.day = days.day) AS topics, method, stale
FROM day_status LEFT JOIN days USING (day);
