-- Applies one patch to PostgreSQL. Save each release's, in order, as patch.jsonl, and run:
--   psql --quiet --single-transaction --set ON_ERROR_STOP=1 --file apply-patch.sql
-- A value changes only where the row still holds `before`, so your scraper may go on writing meanwhile.
\encoding UTF8
SET client_min_messages = warning;
CREATE TABLE IF NOT EXISTS records (source text, key jsonb, record jsonb NOT NULL, seen_at timestamptz NOT NULL, PRIMARY KEY (source, key));

CREATE TEMP TABLE patch_text (line text);
\copy patch_text FROM 'patch.jsonl' WITH (FORMAT csv, QUOTE e'\x01', DELIMITER e'\x02')

-- jsonb can hold neither a NUL, which is dropped, nor half an emoji, which becomes U+FFFD.
CREATE FUNCTION pg_temp.storable(line text) RETURNS jsonb LANGUAGE sql AS $$
  SELECT regexp_replace(
    replace(replace(line, '\\', '\u005c'), '\u0000', ''),
    '\\ud[89ab]..(?!\\ud[c-f])|(?<!\\ud[89ab]..)\\ud[c-f]..', '\\ufffd', 'gi'
  )::jsonb
$$;

-- What the row holds, with each value that is still the old one replaced by the new. NULL is an absent field.
CREATE FUNCTION pg_temp.mended(held jsonb, old jsonb, new jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
BEGIN
  IF held IS NOT DISTINCT FROM old THEN RETURN new; END IF;
  IF (jsonb_typeof(held), jsonb_typeof(old), jsonb_typeof(new)) IS DISTINCT FROM ('object', 'object', 'object') THEN RETURN held; END IF;
  RETURN (
    SELECT coalesce(jsonb_object_agg(name, value) FILTER (WHERE value IS NOT NULL), '{}')
    FROM jsonb_object_keys(held || new) AS name, pg_temp.mended(held->name, old->name, new->name) AS value
  );
END $$;

CREATE TEMP TABLE patch AS
  SELECT line->>'op' AS op, line->>'source' AS source, line->'key' AS key, line->'before' AS before, line->'record' AS record,
    (line->>'seenAt')::timestamptz AS seen_at, ARRAY(SELECT jsonb_array_elements_text(line->'ignore')) AS ignore
  FROM (SELECT pg_temp.storable(line) AS line FROM patch_text WHERE line ~ '\S' OFFSET 0) AS lines;

WITH done AS (
  DELETE FROM records USING patch
  WHERE op = 'delete' AND (records.source, records.key) = (patch.source, patch.key)
    AND CASE WHEN jsonb_typeof(before) = 'object' THEN records.record - ignore = before - ignore END
  RETURNING 1
) SELECT count(*) AS deleted FROM done \gset

WITH done AS (
  UPDATE records SET record = pg_temp.mended(records.record, before, patch.record), seen_at = greatest(records.seen_at, patch.seen_at)
  FROM patch
  WHERE op IN ('upsert', 'update') AND (records.source, records.key) = (patch.source, patch.key)
    AND records.record <> pg_temp.mended(records.record, before, patch.record)
  RETURNING 1
) SELECT count(*) AS mended FROM done \gset

WITH done AS (
  INSERT INTO records (source, key, record, seen_at) SELECT source, key, record, seen_at FROM patch WHERE op = 'upsert'
  ON CONFLICT DO NOTHING RETURNING 1
) SELECT count(*) AS inserted FROM done \gset

SELECT :deleted + :mended + :inserted AS applied, count(*) - :deleted - :mended - :inserted AS skipped FROM patch \gset
\echo Applied :applied, skipped :skipped.
DROP TABLE patch, patch_text;
DROP FUNCTION pg_temp.storable, pg_temp.mended;
