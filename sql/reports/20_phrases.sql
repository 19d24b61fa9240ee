-- From a phrase to the events that it names.

-- Replace each variant by its form, in one pass, longest first. `spellings` maps folded variants to forms.
-- With `whole`, a variant inside a compound is left alone: 震災 in 阪神大震災.
CREATE OR REPLACE FUNCTION respell(value text, spellings jsonb, whole boolean DEFAULT true) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
    folded   text := lower(value COLLATE "C");
    variants text[];
    variant  text;
    result   text := '';
    at       integer := 1;
    letter   text := '[0-9a-z々ァ-ヺー一-鿿]';
BEGIN
    IF spellings = '{}' THEN RETURN value; END IF;
    variants := ARRAY(
        SELECT key FROM jsonb_object_keys(spellings) AS key WHERE key <> '' AND strpos(folded, key) > 0
        ORDER BY length(key) DESC
    );
    IF variants = '{}' THEN RETURN value; END IF;
    WHILE at <= length(value) LOOP
        variant := (
            SELECT key FROM unnest(variants) AS key
            WHERE substr(folded, at, length(key)) = key
              AND NOT (whole AND substr(folded, at - 1, 1) || substr(folded, at + length(key), 1) ~ letter)
            LIMIT 1
        );
        result := result || coalesce(spellings ->> variant, substr(value, at, 1));
        at := at + coalesce(length(variant), 1);
    END LOOP;
    RETURN result;
END $$;

-- A text as labels would spell it. Each form also maps to itself, so that a variant inside it is left alone.
CREATE OR REPLACE FUNCTION label_spelling(value text) RETURNS text STABLE
RETURN respell(normalize(value, NFKC), (
    SELECT coalesce(jsonb_object_agg(variant, canonical ORDER BY own), '{}')
    FROM builtin_aliases, LATERAL (VALUES (lower(canonical COLLATE "C"), false), (alias, true)) AS each (variant, own)
    WHERE strpos((SELECT fold(value)), variant) > 0
), whole => false);

-- The analyst's aliases, ready for `respell`. An alias of an alias leads to the last one.
CREATE OR REPLACE FUNCTION own_spellings() RETURNS jsonb STABLE
RETURN (
    WITH RECURSIVE followed (alias, canonical, hops) AS (
        SELECT alias, canonical, 1 FROM aliases
        UNION ALL
        SELECT followed.alias, aliases.canonical, hops + 1
        FROM followed JOIN aliases ON aliases.alias = followed.canonical
    ) CYCLE canonical SET looped USING trail
    SELECT coalesce(jsonb_object_agg(fold(label_spelling(variant)), label_spelling(canonical) ORDER BY rank), '{}')
    FROM followed, LATERAL (VALUES (canonical, 0), (alias, hops)) AS each (variant, rank)
);

CREATE OR REPLACE FUNCTION rename_events() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    spellings jsonb;
BEGIN
    -- The lock that a load takes before it adds events.
    PERFORM pg_advisory_xact_lock(hashtext(current_schema()), hashtext('events'));
    spellings := own_spellings();
    UPDATE events SET name = respell(label, spellings)
    WHERE (name <> label OR folded LIKE ANY (SELECT containing(key) FROM jsonb_object_keys(spellings) AS key))
      AND name <> respell(label, spellings);
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER changed AFTER INSERT OR UPDATE OR DELETE OR TRUNCATE ON aliases
EXECUTE FUNCTION rename_events();

-- A LIKE pattern for texts that contain this one, in which % and _ are plain characters.
CREATE OR REPLACE FUNCTION containing(value text) RETURNS text IMMUTABLE
RETURN '%' || regexp_replace(value, '([\\%_])', '\\\1', 'g') || '%';

-- LIKE patterns for a phrase in text as it was written: the phrase, and each other name that aliases give it.
CREATE OR REPLACE FUNCTION wordings(phrase text) RETURNS SETOF text STABLE
BEGIN ATOMIC
    WITH named AS (SELECT fold(respell(label_spelling(phrase), own_spellings())) AS name)
    SELECT containing(fold(phrase))
    UNION SELECT containing(name) FROM named
    UNION SELECT containing(key) FROM named, jsonb_each_text(own_spellings()) WHERE fold(value) = name
    UNION SELECT containing(alias) FROM named, builtin_aliases WHERE fold(canonical) = name;
END;

-- The words of a phrase: 列車が運休した is 列車 and 運休.
CREATE OR REPLACE FUNCTION phrase_words(phrase text) RETURNS text[] IMMUTABLE
RETURN array_remove(regexp_split_to_array(
    fold(phrase), '\s+|(?<=[^ぁ-ん\s])([がのをはに](?=[^ぁ-ん\s])|(した|する|している|された)$)'
), '');

-- The events whose name holds every word of the phrase. Failing that, those of the spans that hold the phrase.
-- An event's id names that node alone.
-- 停電の解消 is no answer to 停電, so an event that undoes the phrase counts only where such events are the usual news
-- of it (冷却機能). They, and the falls of a quantity, are marked `reversed`, to be kept apart from the rest.
CREATE OR REPLACE FUNCTION events_named(phrase text) RETURNS TABLE (event text, reversed boolean)
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    words     text[] := phrase_words(respell(label_spelling(phrase), own_spellings()));
    last_word text := words[cardinality(words)];
    patterns  text[] := ARRAY(SELECT containing(word) FROM unnest(words) AS word);
    written   text[] := ARRAY(SELECT containing(word) FROM unnest(phrase_words(phrase)) AS word);
BEGIN
    IF words IS NULL OR words = '{}' THEN RETURN; END IF;
    IF phrase ~ '^e[0-9a-f]{16}$' THEN
        RETURN QUERY
        SELECT id::text COLLATE "default", false FROM events
        WHERE id = ANY (phrase || ARRAY(
            SELECT id FROM renamed_events WHERE node IN (phrase, (SELECT node FROM renamed_events WHERE id = phrase))
        ) || ARRAY(SELECT node FROM renamed_events WHERE id = phrase));
        RETURN;
    END IF;
    RETURN QUERY
    WITH named AS (
        SELECT id, events.reversed AND beyond AS undone, falls AND beyond AS fallen
        FROM events, LATERAL (SELECT right(folded, length(last_word)) <> last_word AS beyond) AS tail
        WHERE folded LIKE ALL (patterns) OR (written <> patterns AND folded LIKE ALL (written))
    )
    SELECT id::text COLLATE "default", undone OR fallen FROM named
    WHERE NOT undone OR (SELECT avg(undone::integer) FROM named) >= 0.25;
    IF NOT FOUND THEN
        RETURN QUERY
        SELECT DISTINCT events.id::text COLLATE "default", events.reversed OR falls
        FROM pairs
        JOIN pair_edges ON pair_id = pairs.id
        CROSS JOIN LATERAL (VALUES (cause_text, cause_event), (effect_text, effect_event)) AS span (text, event)
        JOIN events ON events.id = span.event
        WHERE (cause_text LIKE containing(phrase) OR effect_text LIKE containing(phrase))
          AND span.text LIKE containing(phrase);
    END IF;
END $$;

-- The events that an alias has merged into another node.
CREATE OR REPLACE VIEW renamed_events AS
SELECT id, event_id(name) COLLATE "C" AS node FROM events WHERE name <> label;
