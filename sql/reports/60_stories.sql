-- Stories, as listings.

-- Windows overlap, so a listing drops a story whose articles all belong to a larger one.
CREATE OR REPLACE FUNCTION stories_between(from_day date DEFAULT NULL, to_day date DEFAULT NULL)
RETURNS SETOF stories STABLE
BEGIN ATOMIC
    SELECT * FROM stories AS story
    WHERE (from_day IS NULL OR day >= from_day) AND (to_day IS NULL OR day <= to_day)
      AND NOT EXISTS (
        SELECT FROM story_articles AS own JOIN story_articles AS other USING (article_id)
        WHERE own.story_id = story.id AND other.day > story.day AND (to_day IS NULL OR other.day <= to_day)
        GROUP BY other.story_id HAVING count(*) = story.articles
      )
    ORDER BY reports DESC, untitled, causes DESC, day DESC, id;
END;

-- The sentences behind each cause and effect, without the pairs that the analyst has marked as wrong.
CREATE OR REPLACE VIEW story_evidence AS
SELECT story_statements.*, articles.source, articles.title, articles.url, articles.published_at, articles.meta
FROM story_statements LEFT JOIN articles ON articles.id = article_id
WHERE pair_id IS NULL OR pair_key(pair_id) NOT IN (SELECT pair_key(wrong.pair_id) FROM wrong_pairs AS wrong);

-- A story's causes and effects, weighed afresh from the evidence that passes the filters.
-- NULL means the default, as elsewhere: reasons, from any source.
CREATE OR REPLACE FUNCTION factors_of(
    story text, modalities text[] DEFAULT NULL, kinds text[] DEFAULT NULL, sources text[] DEFAULT NULL,
    meta jsonb DEFAULT NULL, min_confidence double precision DEFAULT NULL
) RETURNS TABLE (
    role text, rank integer, label text, kind text, weight double precision, support integer, positions integer[]
) STABLE
BEGIN ATOMIC
    SELECT role, rank, (array_agg(label ORDER BY position))[1], min(kind),
           round(sum(score::numeric) FILTER (WHERE best), 3)::double precision, count(*) FILTER (WHERE best)::integer,
           array_agg(position ORDER BY position)
    FROM (
        SELECT *, row_number() OVER (PARTITION BY role, rank, report ORDER BY score DESC) = 1 AS best
        FROM story_evidence
        WHERE story_id = story
          AND (modalities IS NULL OR modality = ANY (modalities))
          AND kind = ANY (coalesce(kinds, '{reason}'))
          AND (sources IS NULL OR source = ANY (sources))
          AND (factors_of.meta IS NULL OR story_evidence.meta @> factors_of.meta)
          AND (min_confidence IS NULL OR score >= min_confidence)
    ) AS passed
    GROUP BY role, rank
    ORDER BY role, 4 DESC, rank;
END;

-- One row for each cause and each effect of each listed story.
CREATE OR REPLACE VIEW story_factors AS
SELECT story.id AS story_id, day, subject, role, rank, label, weight, support
FROM stories_between() AS story, factors_of(story.id)
WHERE causes + effects > 0;

-- One row for each listed story, with its causes and effects by weight.
CREATE OR REPLACE VIEW top_stories AS
SELECT id, day, first_day, subject, articles, reports,
       ARRAY(SELECT article_id FROM story_articles WHERE story_id = id ORDER BY article_id) AS article_ids,
       ARRAY(SELECT label FROM factors_of(id) WHERE role = 'cause' ORDER BY weight DESC, rank) AS causes,
       ARRAY(SELECT label FROM factors_of(id) WHERE role = 'effect' ORDER BY weight DESC, rank) AS effects
FROM stories_between();
