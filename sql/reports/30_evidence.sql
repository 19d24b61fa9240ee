-- Pairs, links and edges without what the analyst has marked as wrong.

CREATE OR REPLACE VIEW evidence AS
SELECT pairs.*, articles.source, articles.title, articles.url, articles.published_at, articles.meta
FROM pairs LEFT JOIN articles ON articles.id = pairs.article_id
WHERE pair_key(pairs.id) NOT IN (SELECT pair_key(pair_id) FROM wrong_pairs);

CREATE OR REPLACE VIEW sound_links AS
SELECT * FROM links
WHERE (pair_key(from_pair), pair_key(to_pair)) NOT IN (SELECT pair_key(from_pair), pair_key(to_pair) FROM wrong_links)
  AND pair_key(from_pair) NOT IN (SELECT pair_key(pair_id) FROM wrong_pairs)
  AND pair_key(to_pair) NOT IN (SELECT pair_key(pair_id) FROM wrong_pairs);

CREATE OR REPLACE VIEW link_evidence AS
SELECT sound_links.*,
       earlier.cause_text AS first_cause, earlier.effect_text AS first_effect,
       later.cause_text AS second_cause, later.effect_text AS second_effect,
       earlier.article_id AS first_article, later.article_id AS second_article
FROM sound_links
JOIN pairs AS earlier ON earlier.id = from_pair
JOIN pairs AS later ON later.id = to_pair;

-- The one place where filters are applied. NULL means the default: any day, source and meta; reasons; nothing denied.
CREATE OR REPLACE FUNCTION stated_edges(
    from_day date DEFAULT NULL, to_day date DEFAULT NULL, modalities text[] DEFAULT NULL, kinds text[] DEFAULT NULL,
    sources text[] DEFAULT NULL, meta jsonb DEFAULT NULL, min_confidence double precision DEFAULT NULL
) RETURNS SETOF pair_edges STABLE
BEGIN ATOMIC
    SELECT * FROM pair_edges
    WHERE (from_day IS NULL OR day >= from_day)
      AND (to_day IS NULL OR day <= to_day)
      AND modality = ANY (coalesce(modalities, '{fact,hedged,hypothetical}'))
      AND kind = ANY (coalesce(kinds, '{reason}'))
      AND (sources IS NULL OR source = ANY (sources))
      AND (min_confidence IS NULL OR confidence >= min_confidence)
      AND (meta IS NULL OR EXISTS (SELECT FROM articles WHERE id = article_id AND articles.meta @> stated_edges.meta))
      AND (NOT EXISTS (SELECT FROM wrong_pairs)
           OR pair_key(pair_id) NOT IN (SELECT pair_key(wrong.pair_id) FROM wrong_pairs AS wrong));
END;

-- Support counts distinct sentences, at most one for each article, so that a reprint counts once.
CREATE OR REPLACE VIEW edges AS
SELECT cause_event, effect_event, day,
       count(DISTINCT sentence_key)::integer AS support,
       count(DISTINCT sentence_key) FILTER (WHERE fact)::integer AS facts,
       count(DISTINCT sentence_key) FILTER (WHERE NOT fact)::integer AS forecasts
FROM (
    SELECT cause_event, effect_event, day, min(sentence_key) AS sentence_key, bool_or(modality = 'fact') AS fact
    FROM stated_edges()
    GROUP BY cause_event, effect_event, day, article_id
) AS by_article
GROUP BY cause_event, effect_event, day;

CREATE OR REPLACE FUNCTION edges_between(
    from_day date DEFAULT NULL, to_day date DEFAULT NULL, modalities text[] DEFAULT NULL, kinds text[] DEFAULT NULL,
    sources text[] DEFAULT NULL, meta jsonb DEFAULT NULL, min_confidence double precision DEFAULT NULL
) RETURNS TABLE (
    cause_event text, effect_event text, cause text, effect text, support integer, facts integer, forecasts integer,
    outlets integer, first_day date, last_day date, specific boolean
) STABLE
BEGIN ATOMIC
    SELECT event_id(cause), event_id(effect), cause, effect,
           count(DISTINCT sentence_key)::integer,
           count(DISTINCT sentence_key) FILTER (WHERE fact)::integer,
           count(DISTINCT sentence_key) FILTER (WHERE NOT fact)::integer,
           count(DISTINCT source)::integer, min(day), max(day), bool_or(specific)
    FROM (
        SELECT causes.name COLLATE "C" AS cause, effects.name COLLATE "C" AS effect, min(source) AS source,
               min(day) AS day, min(sentence_key) AS sentence_key, bool_or(modality = 'fact') AS fact,
               bool_or(cause_specific AND effect_specific) AS specific
        FROM stated_edges(from_day, to_day, modalities, kinds, sources, meta, min_confidence)
        JOIN events AS causes ON causes.id = cause_event
        JOIN events AS effects ON effects.id = effect_event
        WHERE causes.name <> effects.name
        GROUP BY 1, 2, article_id
    ) AS by_article
    GROUP BY cause, effect;
END;

CREATE OR REPLACE VIEW edge_totals AS SELECT * FROM edges_between();

-- Causes named more often on a day (default: the latest) than on the published days before it.
-- `rise` is the excess over the expected count, in standard deviations, so that a busy day does not raise everything.
CREATE OR REPLACE FUNCTION causes_rising(on_day date DEFAULT NULL, earlier_days integer DEFAULT 7)
RETURNS TABLE (day date, event text, label text, support integer, expected numeric, rise numeric) STABLE
BEGIN ATOMIC
    WITH compared AS (
        SELECT day, pairs, day = max(day) OVER () AS today
        FROM (SELECT * FROM days WHERE on_day IS NULL OR day <= on_day ORDER BY day DESC LIMIT earlier_days + 1) AS recent
    ), volume AS (
        SELECT max(day) AS day,
               sum(pairs) FILTER (WHERE today) / nullif(sum(pairs) FILTER (WHERE NOT today), 0)::numeric AS ratio
        FROM compared
    ), counted AS (
        SELECT name,
               count(DISTINCT sentence_key) FILTER (WHERE today)::integer AS support,
               count(DISTINCT sentence_key) FILTER (WHERE NOT today) AS before
        FROM (
            SELECT name COLLATE "C", today, min(sentence_key) AS sentence_key
            FROM compared JOIN stated_edges() USING (day) JOIN events ON id = cause_event
            WHERE cause_specific
            GROUP BY 1, today, article_id
        ) AS by_article
        GROUP BY name
    )
    SELECT day, event_id(name), name, support, round(expected, 1), round((support - expected) / sqrt(expected + 1), 2)
    FROM counted, volume, coalesce(before * ratio, 0) AS expected
    WHERE support > expected AND (on_day IS NULL OR day = on_day)
    ORDER BY 6 DESC, name;
END;

CREATE OR REPLACE VIEW rising_causes AS SELECT * FROM causes_rising();
