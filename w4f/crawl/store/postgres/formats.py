"""The formats of a job in PostgreSQL. It is a schema of its own, with the tables of the job file and some more."""

_COUNT = """INSERT INTO counts SELECT pass, kind, state, {sign}count(*) FROM {rows} GROUP BY pass, kind, state
    ON CONFLICT (pass, kind, state) DO UPDATE SET pages = counts.pages + excluded.pages;"""
_JOB_1 = f"""
CREATE TABLE format (version integer NOT NULL);
INSERT INTO format VALUES (0);
CREATE TABLE job (name text PRIMARY KEY, value text NOT NULL);
CREATE TABLE pages (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, key text NOT NULL, kind text NOT NULL, request text NOT NULL,
    host text COLLATE "C", depth bigint NOT NULL, series bigint, via text, linked boolean NOT NULL, state text NOT NULL,
    cause text, pass integer NOT NULL, is_start boolean NOT NULL DEFAULT false, source bigint, document bytea,
    lastmod text, is_unconfirmed boolean NOT NULL DEFAULT false);
-- A B-tree cannot hold a long key. The job's lock keeps the keys of a pass unique.
CREATE INDEX keys ON pages USING hash (key);
-- Only a statement that names the host may use it. Old statistics would have it searched for a page's id too.
CREATE INDEX queue ON pages (pass, host, id) WHERE state = 'queued' AND host IS NOT NULL;
CREATE INDEX problems ON pages (pass, id) WHERE cause IS NOT NULL;
CREATE INDEX starts ON pages (pass, id) WHERE is_start;
CREATE TABLE results (
    page bigint PRIMARY KEY, url text NOT NULL, data text NOT NULL, nsl text NOT NULL, body bytea, fingerprints text,
    note text);
CREATE TABLE links (
    page bigint, position integer, target bigint NOT NULL, role integer NOT NULL, place text NOT NULL,
    PRIMARY KEY (page, position));
CREATE TABLE fingerprints (
    series bigint, digest bytea, page bigint NOT NULL, times bigint NOT NULL, PRIMARY KEY (series, digest));
CREATE TABLE notes (page bigint PRIMARY KEY, text text NOT NULL);
CREATE TABLE documents (
    key bytea, pass integer, url text NOT NULL, body bytea, moved text, fetched_at float8 NOT NULL,
    checked_at float8 NOT NULL, encoding text, media_type text, etag text, last_modified text, lastmod text,
    is_text boolean NOT NULL, browser_steps text, call text, secrets text, PRIMARY KEY (key, pass));
CREATE TABLE bodies (digest bytea PRIMARY KEY, dictionary bytea, packed bytea NOT NULL);
ALTER TABLE bodies ALTER packed SET STORAGE EXTERNAL;
CREATE TABLE counts (pass integer, kind text, state text, pages bigint NOT NULL, PRIMARY KEY (pass, kind, state));
CREATE FUNCTION count_pages() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF TG_OP = 'UPDATE' THEN {_COUNT.format(sign="-", rows="before")} END IF;
    {_COUNT.format(sign="", rows="after")}
    RETURN NULL;
END $$;
CREATE TRIGGER added AFTER INSERT ON pages REFERENCING NEW TABLE AS after EXECUTE FUNCTION count_pages();
CREATE TRIGGER changed AFTER UPDATE ON pages REFERENCING OLD TABLE AS before NEW TABLE AS after
    EXECUTE FUNCTION count_pages();
"""
# All that a worker holds goes with its row: its pages (`leases`) and its requests under way (`turns`). `free_at` is
# when the next request to a host may go out, in seconds by the server's clock, so the workers' clocks need not agree.
# `leases.HostWish` explains what `take_turns` is given. It is one statement, so a frozen worker holds no lock.
_WORKERS_1 = """
CREATE TABLE workers (
    name text PRIMARY KEY, until timestamptz NOT NULL, rate float8 NOT NULL DEFAULT 0, waiting json DEFAULT '[]');
CREATE TABLE leases (
    page bigint PRIMARY KEY, host text NOT NULL, worker text NOT NULL REFERENCES workers ON DELETE CASCADE);
CREATE INDEX holders ON leases (host, worker);
CREATE TABLE hosts (name text PRIMARY KEY, free_at float8 NOT NULL);
CREATE TABLE turns (
    host text, worker text REFERENCES workers ON DELETE CASCADE, requests integer NOT NULL,
    is_connecting boolean NOT NULL, PRIMARY KEY (host, worker));
CREATE FUNCTION take_turns(me text, concurrency integer, wishes json) RETURNS TABLE (granted integer, pause float8)
LANGUAGE plpgsql AS $$
DECLARE
    wish record;
    others record;
    clock float8;
BEGIN
    PERFORM FROM workers WHERE name = me FOR KEY SHARE;
    IF NOT FOUND THEN RETURN; END IF;
    FOR wish IN SELECT * FROM json_to_recordset(wishes)
        AS (host text, requests integer, wanted integer, is_connecting boolean, delay float8, rest float8)
    LOOP
        INSERT INTO hosts VALUES (wish.host, extract(epoch FROM clock_timestamp()) + wish.rest)
            ON CONFLICT (name) DO UPDATE SET free_at = greatest(hosts.free_at, excluded.free_at)
            RETURNING free_at INTO pause;
        clock := extract(epoch FROM clock_timestamp());
        pause := greatest(pause - clock, 0);
        SELECT count(*) AS workers, coalesce(sum(requests), 0) AS requests, bool_or(is_connecting) AS is_connecting
            INTO others FROM turns WHERE host = wish.host AND worker != me;
        granted := least(concurrency - others.requests, ceil(concurrency / (others.workers + 1.0))) - wish.requests;
        granted := greatest(least(granted, wish.wanted), 0);
        IF pause > 0 OR wish.is_connecting OR others.is_connecting THEN
            granted := 0;
        ELSIF wish.delay > 0 AND granted > 0 THEN
            granted := 1;
            wish.is_connecting := true;
            UPDATE hosts SET free_at = clock + wish.delay WHERE name = wish.host;
        END IF;
        IF wish.requests + wish.wanted = 0 THEN
            DELETE FROM turns WHERE host = wish.host AND worker = me;
        ELSE
            INSERT INTO turns VALUES (wish.host, me, wish.requests + granted, wish.is_connecting)
                ON CONFLICT (host, worker)
                DO UPDATE SET requests = excluded.requests, is_connecting = excluded.is_connecting;
        END IF;
        RETURN NEXT;
    END LOOP;
END $$;
"""
# A released format never changes. The next one is added here.
FORMATS = (_JOB_1 + _WORKERS_1,)
VERSION = len(FORMATS)
