-- Chains and topics, as listings.

CREATE OR REPLACE VIEW sound_chains AS
SELECT * FROM chains
WHERE NOT (EXISTS (SELECT FROM wrong_pairs) OR EXISTS (SELECT FROM wrong_links)) OR NOT EXISTS (
    SELECT FROM generate_subscripts(pair_ids, 1) AS step
    WHERE pair_key(pair_ids[step]) IN (SELECT pair_key(pair_id) FROM wrong_pairs)
       OR (pair_key(pair_ids[step]), pair_key(pair_ids[step + 1]))
          IN (SELECT pair_key(from_pair), pair_key(to_pair) FROM wrong_links)
);

-- Windows overlap, so a listing drops a chain that a longer one contains, or that reads the same as a better one.
CREATE OR REPLACE FUNCTION chains_between(from_day date DEFAULT NULL, to_day date DEFAULT NULL)
RETURNS SETOF chains STABLE
BEGIN ATOMIC
    WITH listed AS NOT MATERIALIZED (
        SELECT * FROM sound_chains WHERE (from_day IS NULL OR day >= from_day) AND (to_day IS NULL OR day <= to_day)
    )
    SELECT * FROM listed AS chain
    WHERE NOT EXISTS (
        SELECT FROM chain_steps JOIN listed AS other ON other.id = chain_id
        WHERE pair_id = chain.pair_ids[1] AND other.length > chain.length AND other.pair_ids @> chain.pair_ids
        OFFSET 0
    ) AND NOT EXISTS (
        SELECT FROM listed AS other
        WHERE other.text = chain.text AND (other.score, chain.id) > (chain.score, other.id)
        OFFSET 0
    )
    ORDER BY score DESC, id;
END;

CREATE OR REPLACE VIEW top_chains AS SELECT * FROM chains_between();

-- `basis` is that of the link into the step, so the first step has none.
CREATE OR REPLACE VIEW chain_evidence AS
SELECT chain_id, position, pair_id, kind, modality, cause_text, effect_text, sentence, basis,
       article_id, articles.source, articles.title, articles.url, articles.published_at
FROM chain_steps LEFT JOIN articles ON articles.id = article_id;

-- One topic that leads most sentences says nothing about any of them.
CREATE OR REPLACE VIEW topic_health AS
SELECT day, count(*) AS topics, max(share) AS largest_share, sum(share * coherence) / sum(share) AS coherence,
       count(*) < 2 OR max(share) > 0.6 AS collapsed
FROM topics
GROUP BY day;

-- What must hold for every published day. A row here is a fault.
CREATE OR REPLACE FUNCTION broken_invariants(on_day date) RETURNS TABLE (problem text, count bigint) STABLE
BEGIN ATOMIC
    SELECT * FROM (VALUES
        ('the stored counts differ from the rows', (
            SELECT count(*) FROM days WHERE day = on_day AND (pairs, links, chains) <> (
                (SELECT count(*) FROM pairs WHERE day = on_day),
                (SELECT count(*) FROM links WHERE day = on_day),
                (SELECT count(*) FROM chains WHERE day = on_day)
            )
        )),
        ('spans differ from the text at their offsets', (
            SELECT count(*)
            FROM pairs JOIN articles ON articles.id = article_id,
            LATERAL (VALUES (cause_field, cause_start, cause_end, cause_text),
                            (effect_field, effect_start, effect_end, effect_text)) AS span (field, start, stop, text)
            WHERE pairs.day = on_day AND NOT (SELECT stale FROM day_status WHERE day = on_day)
              AND text <> substr(CASE field WHEN 'title' THEN title ELSE body END, start + 1, stop - start)
        )),
        ('edges name an event that is missing', (
            SELECT count(*) FROM pair_edges, unnest(ARRAY[cause_event, effect_event]) AS event
            WHERE day = on_day AND NOT EXISTS (SELECT FROM events WHERE id = event)
        )),
        ('links touch no pair of their day', (
            SELECT count(*) FROM links
            WHERE day = on_day AND NOT EXISTS (SELECT FROM pairs WHERE id IN (from_pair, to_pair) AND day = on_day)
        )),
        ('chains lack a step or repeat one', (
            SELECT count(*) FROM chains
            WHERE day = on_day AND length <> (SELECT count(DISTINCT pair_id) FROM chain_steps WHERE chain_id = id)
        )),
        ('chains hold a concession or a denied pair', (
            SELECT count(*) FROM chain_steps WHERE day = on_day AND (kind = 'concession' OR modality = 'denied')
        ))
    ) AS checked (problem, count)
    WHERE count > 0;
END;
