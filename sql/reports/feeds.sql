-- How each feed is doing.

CREATE OR REPLACE VIEW feed_status AS
SELECT
    id, url, source, first_tried, last_success, last_error, last_error_at,
    -- A plain sitemap gives no dates, but its pages do.
    greatest(
        newest_item,
        (SELECT max(published_at) FROM crawl_pages WHERE feed_id = feed.id AND published_at <= now())
    ) AS newest_item,
    (SELECT count(*) FROM crawl_pages WHERE feed_id = feed.id AND due_at IS NOT NULL AND error IS NOT NULL) AS waiting,
    coalesce(last_error_at >= coalesce(last_success, '-infinity'), false) AS failing
FROM crawl_feeds AS feed;
