-- Applies one release's patch to PostgreSQL. Save each patch, in order, as patch.jsonl, and run:
--   psql --single-transaction --set ON_ERROR_STOP=1 --file apply-patch.sql
-- jsonb refuses a NUL character in text, so have your parser drop those.
CREATE TABLE IF NOT EXISTS records (source text, key jsonb, record jsonb NOT NULL, seen_at timestamptz NOT NULL, PRIMARY KEY (source, key));

CREATE TEMP TABLE patch (line jsonb);
\copy patch FROM 'patch.jsonl' WITH (FORMAT csv, QUOTE e'\x01', DELIMITER e'\x02')

INSERT INTO records
  SELECT line->>'source', line->'key', line->'record', (line->>'seenAt')::timestamptz FROM patch WHERE line->>'op' = 'upsert'
  ON CONFLICT (source, key) DO UPDATE SET record = excluded.record, seen_at = excluded.seen_at
  WHERE excluded.seen_at >= records.seen_at;

DELETE FROM records USING patch WHERE line->>'op' = 'delete' AND source = line->>'source' AND key = line->'key';
