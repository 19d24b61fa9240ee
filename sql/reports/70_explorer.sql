-- What the explorer and the exports add to the answers.

-- The support that these pairs give on each day, as {"2011-03-11": 2}.
CREATE OR REPLACE FUNCTION support_by_day(pair_ids text[]) RETURNS jsonb STABLE
BEGIN ATOMIC
    SELECT coalesce(jsonb_object_agg(day, support), '{}')
    FROM (
        SELECT day, count(DISTINCT sentence_key) AS support
        FROM (
            SELECT day, min(sentence_key) AS sentence_key FROM pair_edges WHERE pair_id = ANY (pair_ids)
            GROUP BY day, article_id
        ) AS by_article
        GROUP BY day
    ) AS by_day;
END;

-- Do all of these pairs pass the filters? Here NULL means no filter, for kind and modality too.
CREATE OR REPLACE FUNCTION pairs_pass(
    pair_ids text[], modalities text[], kinds text[], sources text[], meta jsonb, min_confidence double precision
) RETURNS boolean STABLE
BEGIN ATOMIC
    SELECT count(*) = cardinality(pair_ids) FROM evidence
    WHERE id = ANY (pair_ids)
      AND (modalities IS NULL OR modality = ANY (modalities))
      AND (kinds IS NULL OR kind = ANY (kinds))
      AND (sources IS NULL OR source = ANY (sources))
      AND (pairs_pass.meta IS NULL OR evidence.meta @> pairs_pass.meta)
      AND (min_confidence IS NULL OR confidence >= min_confidence);
END;

-- The names of a pair's cause events and of its effect events.
CREATE OR REPLACE FUNCTION pair_names(pair text) RETURNS TABLE (cause text, effect text) STABLE
BEGIN ATOMIC
    SELECT string_agg(DISTINCT causes.name, '・'), string_agg(DISTINCT effects.name, '・')
    FROM pair_edges
    JOIN events AS causes ON causes.id = cause_event
    JOIN events AS effects ON effects.id = effect_event
    WHERE pair_id = pair;
END;
