-- A job as format 1 stores it. Every later release must open and resume it, so this file never changes.
PRAGMA application_id = 1463043658;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE counts (kind TEXT, state TEXT, pages INTEGER NOT NULL, PRIMARY KEY (kind, state)) WITHOUT ROWID;
INSERT INTO "counts" VALUES('Node','done',2);
INSERT INTO "counts" VALUES('Node','queued',1);
CREATE TABLE job (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "job" VALUES('engine','"turbohtml"');
INSERT INTO "job" VALUES('hosts_allowed','[]');
INSERT INTO "job" VALUES('rate','16.77216329431515');
INSERT INTO "job" VALUES('reason','""');
INSERT INTO "job" VALUES('settings','{"depth": null, "limit": 2, "allow_hosts": [], "delay": 0, "concurrency": null, "retries": null, "retry_posts": false, "errors": "raise"}');
INSERT INTO "job" VALUES('spec','"EXTRACTION_RULES Node { name: str = h1.txt;\n  links: list[Out] = css(\"a, button\")[*] ( to: Link[Node] = .click() );\n}"');
INSERT INTO "job" VALUES('spec_name','"<spec>"');
INSERT INTO "job" VALUES('start','["Node http://127.0.0.1:8000/"]');
INSERT INTO "job" VALUES('start_hosts','["127.0.0.1:8000"]');
INSERT INTO "job" VALUES('start_pages','[1]');
INSERT INTO "job" VALUES('state','"done"');
INSERT INTO "job" VALUES('title','"http://127.0.0.1:8000/"');
INSERT INTO "job" VALUES('wish','null');
CREATE TABLE links (
        page INTEGER, position INTEGER, target INTEGER NOT NULL, role INTEGER NOT NULL, place TEXT NOT NULL,
        PRIMARY KEY (page, position)) WITHOUT ROWID;
INSERT INTO "links" VALUES(1,0,2,0,'["links", 0, "to"]');
INSERT INTO "links" VALUES(1,1,3,0,'["links", 1, "to"]');
CREATE TABLE marks (
        series INTEGER, digest BLOB, page INTEGER NOT NULL, times INTEGER NOT NULL,
        PRIMARY KEY (series, digest)) WITHOUT ROWID;
CREATE TABLE notes (page INTEGER PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE pages (
        id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, request TEXT NOT NULL, host TEXT NOT NULL,
        depth INTEGER NOT NULL, series INTEGER, via TEXT, linked INTEGER NOT NULL, state TEXT NOT NULL, cause TEXT);
INSERT INTO "pages" VALUES(1,'Node GET http://127.0.0.1:8000/ ','Node','http://127.0.0.1:8000/','127.0.0.1:8000',0,NULL,NULL,1,'done',NULL);
INSERT INTO "pages" VALUES(2,'Node GET http://127.0.0.1:8000/a ','Node','http://127.0.0.1:8000/a','127.0.0.1:8000',1,NULL,NULL,1,'done',NULL);
INSERT INTO "pages" VALUES(3,'Node GET http://127.0.0.1:8000/b ','Node','http://127.0.0.1:8000/b','127.0.0.1:8000',1,NULL,NULL,1,'queued',NULL);
CREATE TABLE results (page INTEGER PRIMARY KEY, url TEXT NOT NULL, data TEXT NOT NULL, nsl TEXT NOT NULL);
INSERT INTO "results" VALUES(1,'http://127.0.0.1:8000/','{"name": "top", "links": [{"to": "http://127.0.0.1:8000/a"}, {"to": "http://127.0.0.1:8000/b"}]}','["top",[["http://127.0.0.1:8000/a"],["http://127.0.0.1:8000/b"]]]');
INSERT INTO "results" VALUES(2,'http://127.0.0.1:8000/a','{"name": "a", "links": []}','["a",[]]');
CREATE INDEX queue ON pages (host, id) WHERE state = 'queued';
CREATE INDEX problems ON pages (id) WHERE cause IS NOT NULL;
CREATE TRIGGER added AFTER INSERT ON pages BEGIN
        INSERT INTO counts VALUES (new.kind, new.state, 1) ON CONFLICT (kind, state) DO UPDATE SET pages = pages + 1;
    END;
CREATE TRIGGER changed AFTER UPDATE OF state ON pages BEGIN
        UPDATE counts SET pages = pages - 1 WHERE kind = old.kind AND state = old.state;
        INSERT INTO counts VALUES (new.kind, new.state, 1) ON CONFLICT (kind, state) DO UPDATE SET pages = pages + 1;
    END;
COMMIT;
