-- "Why?" and "what followed?": one walk over the edges, in either direction.

CREATE OR REPLACE FUNCTION check_choices(name text, given text[], allowed text[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF NOT given <@ allowed THEN
        RAISE invalid_parameter_value USING MESSAGE = format('%s must be among %s, not %s', name, allowed, given);
    END IF;
END $$;

-- Go level by level, keeping the best `breadth` answers of each. A step goes from a pair along a stored link, or
-- through a specific event that both pairs name within `max_gap` days. No path meets a node twice.
-- With a goal, answers that reach it or lead straight to it are kept first, and several paths may share a node.
CREATE OR REPLACE FUNCTION walk(
    phrase text, goal text, forward boolean, levels integer, from_day date, to_day date, modalities text[],
    wanted_kinds text[], sources text[], meta jsonb, min_confidence double precision, breadth integer, max_gap integer
) RETURNS SETOF walked LANGUAGE plpgsql STABLE
SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan SET jit = off SET work_mem = '64MB' AS $$
DECLARE
    frontier walked[];
    named    text[];
    seen     text[] := '{}';
    goals    text[] := ARRAY(SELECT event FROM events_named(goal));
    nearly   text[] := ARRAY(
        SELECT DISTINCT cause_event
        FROM stated_edges(from_day, to_day, modalities, wanted_kinds, sources, meta, min_confidence)
        WHERE effect_event = ANY (goals)
    );
BEGIN
    PERFORM check_choices('modalities', modalities, '{fact,hedged,hypothetical,denied}'),
            check_choices('kinds', wanted_kinds, '{reason,purpose,condition,concession}');
    IF levels NOT BETWEEN 1 AND 10 THEN
        RAISE invalid_parameter_value USING MESSAGE = format('depth must be from 1 to 10, not %s', levels);
    END IF;
    IF goal IS NOT NULL AND goals = '{}' THEN RETURN; END IF;

    -- 売上の増加 and 売上の減少 start apart, so that no answer mixes their causes. A path starts from one event.
    frontier := ARRAY(
        SELECT jsonb_populate_record(NULL::walked, jsonb_build_object('members', jsonb_agg(event)))
        FROM events_named(phrase) GROUP BY reversed ORDER BY reversed
    );
    named := ARRAY(SELECT unnest(members) FROM unnest(frontier));

    FOR level IN 1 .. levels LOOP
        EXIT WHEN frontier = '{}';
        WITH parents AS (
            SELECT * FROM unnest(frontier) WITH ORDINALITY
        ), steps AS NOT MATERIALIZED (
            SELECT *,
                   CASE WHEN forward THEN cause_event ELSE effect_event END AS near,
                   CASE WHEN forward THEN effect_event ELSE cause_event END AS far,
                   CASE WHEN forward THEN cause_specific ELSE effect_specific END AS near_specific,
                   CASE WHEN forward THEN effect_specific ELSE cause_specific END AS far_specific
            FROM stated_edges(from_day, to_day, modalities, wanted_kinds, sources, meta, min_confidence)
            WHERE goal IS NULL OR level < levels OR effect_event = ANY (goals)
        ), reached AS (
            SELECT ordinality AS parent, step.*
            FROM parents, unnest(members) AS member, LATERAL (SELECT * FROM steps WHERE near = member OFFSET 0) AS step
            WHERE level = 1 OR (near_specific AND day <@ reach AND (
                NOT EXISTS (SELECT FROM wrong_links) OR NOT all_marked_wrong(pair_ids, pair_id, forward)
            ))
            UNION ALL
            SELECT ordinality, step.*
            FROM parents, unnest(pair_ids) AS here,
            LATERAL (
                SELECT CASE WHEN forward THEN to_pair ELSE from_pair END AS there,
                       CASE WHEN forward THEN to_event ELSE from_event END AS joined
                FROM sound_links
                WHERE CASE WHEN forward THEN from_pair ELSE to_pair END = here
                  AND CASE WHEN forward THEN from_event ELSE to_event END = ANY (members)
                OFFSET 0
            ) AS link,
            LATERAL (SELECT * FROM steps WHERE pair_id = there AND near = joined OFFSET 0) AS step
        ), noded AS (
            SELECT reached.*, coalesce(renamed.node, far) AS node,
                   CASE WHEN goal IS NOT NULL AND level = 1 THEN near ELSE '' END AS origin
            FROM reached LEFT JOIN renamed_events AS renamed ON renamed.id = far
            WHERE (level = 1 OR far <> ALL (named) OR far = ANY (goals))
              AND coalesce(renamed.node, far) <> ALL (seen)
        ), shortlist AS (
            -- Counting rows is cheap and close to support, which is then worked out for these alone.
            SELECT parent, origin, node,
                   2 * bool_or(far = ANY (goals))::integer + bool_or(far = ANY (nearly))::integer AS promise
            FROM noded
            GROUP BY parent, origin, node
            ORDER BY promise DESC, bool_or(far_specific) DESC, least(count(*), (frontier[parent]).weakest) DESC,
                     count(*) DESC, max(confidence) DESC, node, parent, origin
            LIMIT 4 * breadth
        ), kept AS (
            SELECT *, sentence_key = min(sentence_key) OVER article AS counts,
                   bool_or(modality = 'fact') OVER article AS fact
            FROM noded JOIN shortlist USING (parent, origin, node)
            WINDOW article AS (PARTITION BY parent, origin, node, article_id)
        ), answers AS (
            SELECT parent, node, promise, min(far) AS far, mode() WITHIN GROUP (ORDER BY near) AS near,
                   CASE WHEN level = 1 THEN count(DISTINCT near) ELSE 1 END::integer AS pooled,
                   count(DISTINCT sentence_key) FILTER (WHERE counts)::integer AS support,
                   count(DISTINCT sentence_key) FILTER (WHERE counts AND fact)::integer AS facts,
                   count(DISTINCT source)::integer AS outlets, min(day) AS first_day, max(day) AS last_day,
                   array_agg(DISTINCT kind) AS kinds, array_agg(DISTINCT pair_id) AS pair_ids,
                   bool_or(far_specific) AS specific, max(confidence) AS confidence,
                   range_agg(daterange(day - max_gap, day + max_gap, '[]')) FILTER (WHERE far_specific) AS reach
            FROM kept
            GROUP BY parent, origin, node, promise
        ), ranked AS (
            SELECT answers.*, far_event.name AS label, least(answers.support, parents.weakest) AS weakest,
                   coalesce(parents.path, ARRAY[near_event.name]) AS path,
                   coalesce(parents.nodes, ARRAY[event_id(near_event.name)]) AS nodes,
                   row_number() OVER (
                       PARTITION BY node ORDER BY least(answers.support, parents.weakest) DESC, answers.support DESC, parent
                   ) AS version
            FROM answers
            JOIN parents ON ordinality = parent
            JOIN events AS far_event ON far_event.id = far
            JOIN events AS near_event ON near_event.id = near
        )
        SELECT ARRAY(
            SELECT ROW(
                node, label, level, support, facts, support - facts, outlets, first_day, last_day, kinds,
                pooled, path || label, weakest, pair_ids, promise >= 2, nodes || node,
                node || ARRAY(SELECT id FROM renamed_events AS renamed WHERE renamed.node = ranked.node), reach
            )::walked
            FROM ranked
            WHERE node <> ALL (nodes) AND (version = 1 OR level = 1 OR goal IS NOT NULL)
            ORDER BY promise DESC, specific DESC, weakest DESC, support DESC, facts DESC, confidence DESC, node, parent, near
            LIMIT breadth
        ) INTO frontier;

        RETURN QUERY SELECT * FROM unnest(frontier);
        IF goal IS NULL THEN
            seen := seen || ARRAY(SELECT event FROM unnest(frontier));
        END IF;
        -- One stray sentence beside an answer that many state is more often misread than new, so nothing is built on it.
        frontier := ARRAY(
            SELECT answer FROM unnest(frontier) AS answer
            WHERE NOT arrived
              AND (goal IS NOT NULL OR support > 1 OR (SELECT max(other.support) FROM unnest(frontier) AS other) < 10)
        );
    END LOOP;
END $$;

-- Has the analyst rejected every step between these pairs and that one?
CREATE OR REPLACE FUNCTION all_marked_wrong(these text[], that text, forward boolean) RETURNS boolean STABLE
BEGIN ATOMIC
    SELECT NOT EXISTS (
        SELECT FROM unnest(these) AS this
        WHERE NOT EXISTS (
            SELECT FROM wrong_links
            WHERE pair_key(from_pair) = pair_key(CASE WHEN forward THEN this ELSE that END)
              AND pair_key(to_pair) = pair_key(CASE WHEN forward THEN that ELSE this END)
        )
    );
END;

CREATE OR REPLACE FUNCTION causes_of(
    phrase text, depth integer DEFAULT 1, from_day date DEFAULT NULL, to_day date DEFAULT NULL,
    modalities text[] DEFAULT NULL, kinds text[] DEFAULT NULL, sources text[] DEFAULT NULL, meta jsonb DEFAULT NULL,
    min_confidence double precision DEFAULT NULL, breadth integer DEFAULT 20, max_gap integer DEFAULT 30
) RETURNS TABLE (
    event text, label text, depth integer, support integer, facts integer, forecasts integer, outlets integer,
    first_day date, last_day date, kinds text[], via text, pooled integer, path text[], pair_ids text[]
) STABLE
BEGIN ATOMIC
    SELECT event, label, w.depth, support, facts, forecasts, outlets, first_day, last_day, w.kinds, path[w.depth],
           pooled, path, pair_ids
    FROM walk(phrase, NULL, false, coalesce(depth, 1), from_day, to_day, modalities, kinds, sources, meta,
              min_confidence, breadth, max_gap) AS w;
END;

CREATE OR REPLACE FUNCTION effects_of(
    phrase text, depth integer DEFAULT 1, from_day date DEFAULT NULL, to_day date DEFAULT NULL,
    modalities text[] DEFAULT NULL, kinds text[] DEFAULT NULL, sources text[] DEFAULT NULL, meta jsonb DEFAULT NULL,
    min_confidence double precision DEFAULT NULL, breadth integer DEFAULT 20, max_gap integer DEFAULT 30
) RETURNS TABLE (
    event text, label text, depth integer, support integer, facts integer, forecasts integer, outlets integer,
    first_day date, last_day date, kinds text[], via text, pooled integer, path text[], pair_ids text[]
) STABLE
BEGIN ATOMIC
    SELECT event, label, w.depth, support, facts, forecasts, outlets, first_day, last_day, w.kinds, path[w.depth],
           pooled, path, pair_ids
    FROM walk(phrase, NULL, true, coalesce(depth, 1), from_day, to_day, modalities, kinds, sources, meta,
              min_confidence, breadth, max_gap) AS w;
END;

-- A path's support is that of its weakest step.
CREATE OR REPLACE FUNCTION paths_between(
    cause text, effect text, depth integer DEFAULT 4, from_day date DEFAULT NULL, to_day date DEFAULT NULL,
    modalities text[] DEFAULT NULL, kinds text[] DEFAULT NULL, sources text[] DEFAULT NULL, meta jsonb DEFAULT NULL,
    min_confidence double precision DEFAULT NULL, breadth integer DEFAULT 30, max_gap integer DEFAULT 30
) RETURNS TABLE (text text, length integer, support integer, path text[], events text[]) STABLE
BEGIN ATOMIC
    SELECT array_to_string(path, ' → '), w.depth, weakest, path, nodes
    FROM walk(cause, coalesce(effect, ''), true, coalesce(depth, 4), from_day, to_day, modalities, kinds, sources,
              meta, min_confidence, breadth, max_gap) AS w
    WHERE arrived
    ORDER BY weakest DESC, w.depth, path;
END;
