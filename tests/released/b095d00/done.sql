-- A dump of a job that release b095d00 wrote. This file never changes.
PRAGMA application_id = 1463043658;
PRAGMA user_version = 1;
PRAGMA journal_mode = wal;
BEGIN TRANSACTION;
CREATE TABLE counts (kind TEXT, state TEXT, pages INTEGER NOT NULL, PRIMARY KEY (kind, state)) WITHOUT ROWID;
INSERT INTO "counts" VALUES('Home','done',1);
INSERT INTO "counts" VALUES('Home','queued',0);
INSERT INTO "counts" VALUES('News','done',2);
INSERT INTO "counts" VALUES('News','queued',0);
INSERT INTO "counts" VALUES('Shops','done',2);
INSERT INTO "counts" VALUES('Shops','queued',0);
CREATE TABLE job (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "job" VALUES('engine','"turbohtml"');
INSERT INTO "job" VALUES('hosts_allowed','[]');
INSERT INTO "job" VALUES('rate','2.468832210477012');
INSERT INTO "job" VALUES('reason','""');
INSERT INTO "job" VALUES('settings','{"depth": null, "limit": null, "allow_hosts": [], "delay": 0.0, "concurrency": 1, "retries": null, "retry_posts": false, "errors": "raise"}');
INSERT INTO "job" VALUES('spec','"RETRIEVAL_RULES { FOLLOW News { WAIT: h1; } }\nEXTRACTION_RULES Home {\n  title: str        = h1.txt;\n  shops: Link[Shops] = css(\"#shops\").click();\n  news: Link[News]   = css(\"#news\").click();\n}\nEXTRACTION_RULES Shops {\n  title: str               = h1.txt;\n  shops: list[Shop]        = li[*] ( name: str = .pcdata.txt # fee: Decimal = .b.txt );\n  next: Link[Shops] | None = button.click();\n}\nEXTRACTION_RULES News {\n  title: str               = h1.txt;\n  older: Link[News] | None = button.click();\n}\n"');
INSERT INTO "job" VALUES('spec_name','"harbour.w4f"');
INSERT INTO "job" VALUES('start','["Home http://127.0.0.1:8000/"]');
INSERT INTO "job" VALUES('start_hosts','["127.0.0.1:8000"]');
INSERT INTO "job" VALUES('start_pages','[1]');
INSERT INTO "job" VALUES('state','"done"');
INSERT INTO "job" VALUES('title','"http://127.0.0.1:8000/"');
INSERT INTO "job" VALUES('wish','null');
CREATE TABLE links (
        page INTEGER, position INTEGER, target INTEGER NOT NULL, role INTEGER NOT NULL, place TEXT NOT NULL,
        PRIMARY KEY (page, position)) WITHOUT ROWID;
INSERT INTO "links" VALUES(1,0,2,0,'["shops"]');
INSERT INTO "links" VALUES(1,1,3,0,'["news"]');
INSERT INTO "links" VALUES(2,0,4,1,'["next"]');
INSERT INTO "links" VALUES(3,0,5,1,'["older"]');
CREATE TABLE marks (
        series INTEGER, digest BLOB, page INTEGER NOT NULL, times INTEGER NOT NULL,
        PRIMARY KEY (series, digest)) WITHOUT ROWID;
INSERT INTO "marks" VALUES(2,X'0E723A5AA04E6D92A32D77E393031E1D',4,1);
INSERT INTO "marks" VALUES(2,X'24156F7E0B46E5C571922FC3029AA933',4,1);
INSERT INTO "marks" VALUES(2,X'2DFC897D7E2177CF3D6BE62C6FB5CE57',4,1);
INSERT INTO "marks" VALUES(2,X'6710E692B90F4E6538B63525D0E0589F',2,1);
INSERT INTO "marks" VALUES(2,X'942B421F060B944412C104AD7437E2AC',2,1);
INSERT INTO "marks" VALUES(3,X'7312E4708BF88D2D0C393D903DA88940',5,1);
INSERT INTO "marks" VALUES(3,X'8654715537B23F5AA847FC60A33EBDC5',3,1);
CREATE TABLE notes (page INTEGER PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE pages (
        id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, request TEXT NOT NULL, host TEXT NOT NULL,
        depth INTEGER NOT NULL, series INTEGER, via TEXT, linked INTEGER NOT NULL, state TEXT NOT NULL, cause TEXT);
INSERT INTO "pages" VALUES(1,'Home GET http://127.0.0.1:8000/ ','Home','http://127.0.0.1:8000/','127.0.0.1:8000',0,NULL,NULL,1,'done',NULL);
INSERT INTO "pages" VALUES(2,'Shops GET http://127.0.0.1:8000/shops ','Shops','http://127.0.0.1:8000/shops','127.0.0.1:8000',1,NULL,NULL,1,'done',NULL);
INSERT INTO "pages" VALUES(3,'News GET http://127.0.0.1:8000/news ','News','http://127.0.0.1:8000/news','127.0.0.1:8000',1,NULL,NULL,1,'done',NULL);
INSERT INTO "pages" VALUES(4,'Shops POST http://127.0.0.1:8000/more after=Caf%C3%A9','Shops','POST ["http://127.0.0.1:8000/more", "after=Caf%C3%A9", "application/x-www-form-urlencoded"]','127.0.0.1:8000',2,2,'["next"]',1,'done',NULL);
INSERT INTO "pages" VALUES(5,'News CLICK http://127.0.0.1:8000/news [["News", "http://127.0.0.1:8000/news", []], "1 1", "button Older"]','News','CLICK ["http://127.0.0.1:8000/news", "[[\"News\", \"http://127.0.0.1:8000/news\", []], \"1 1\", \"button Older\"]", ""]','127.0.0.1:8000',2,3,'["older"]',1,'done',NULL);
CREATE TABLE results (page INTEGER PRIMARY KEY, url TEXT NOT NULL, data TEXT NOT NULL, nsl TEXT NOT NULL);
INSERT INTO "results" VALUES(1,'http://127.0.0.1:8000/','{"title": "Harbour", "shops": "http://127.0.0.1:8000/shops", "news": "http://127.0.0.1:8000/news"}','["Harbour","http://127.0.0.1:8000/shops","http://127.0.0.1:8000/news"]');
INSERT INTO "results" VALUES(2,'http://127.0.0.1:8000/shops','{"title": "Shops 1", "shops": [{"name": "Quay", "fee": 4.50}, {"name": "Café", "fee": 1200.00}], "next": "http://127.0.0.1:8000/more"}','["Shops 1",[["Quay","\u00a34.50"],["Caf\u00e9","\u00a31,200.00"]],"POST [\"http://127.0.0.1:8000/more\", \"after=Caf%C3%A9\", \"application/x-www-form-urlencoded\"]"]');
INSERT INTO "results" VALUES(3,'http://127.0.0.1:8000/news','{"title": "News 1", "older": "http://127.0.0.1:8000/news"}','["News 1","CLICK [\"http://127.0.0.1:8000/news\", \"[[\\\"News\\\", \\\"http://127.0.0.1:8000/news\\\", []], \\\"1 1\\\", \\\"button Older\\\"]\", \"\"]"]');
INSERT INTO "results" VALUES(4,'http://127.0.0.1:8000/more','{"title": "Shops after Café", "shops": [{"name": "Pier", "fee": 3.00}], "next": null}','["Shops after Caf\u00e9",[["Pier","\u00a33.00"]],null]');
INSERT INTO "results" VALUES(5,'http://127.0.0.1:8000/news','{"title": "News 2", "older": null}','["News 2",null]');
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
