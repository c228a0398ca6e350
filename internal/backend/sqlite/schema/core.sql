-- Times are Unix microseconds. Every key starts with the owner.

CREATE TABLE owners (
  owner    TEXT PRIMARY KEY,
  seq      INTEGER NOT NULL DEFAULT 0, -- the change counter
  forgets  INTEGER NOT NULL DEFAULT 0,
  hash_key BLOB NOT NULL,
  name     TEXT NOT NULL DEFAULT '',
  language TEXT NOT NULL DEFAULT '',
  zone     TEXT NOT NULL DEFAULT ''
);

CREATE TABLE messages (
  owner       TEXT NOT NULL,
  num         INTEGER NOT NULL,
  seq         INTEGER NOT NULL,           -- the change counter at its last change
  pool        TEXT NOT NULL,
  session     TEXT NOT NULL,
  id          TEXT NOT NULL,
  parent      TEXT NOT NULL,
  scene       TEXT NOT NULL,
  speaker_id  TEXT NOT NULL,
  speaker     TEXT NOT NULL,
  persona     TEXT NOT NULL,
  role        TEXT NOT NULL,
  origin      TEXT NOT NULL,
  said_at     INTEGER NOT NULL,
  utc_offset  INTEGER NOT NULL,           -- seconds
  dated       INTEGER NOT NULL,           -- the time was given, and so is part of the content
  labels      INTEGER NOT NULL,
  fiction     INTEGER NOT NULL,
  state       TEXT NOT NULL,
  review      TEXT NOT NULL,
  queued      INTEGER NOT NULL,           -- when it began to wait for review
  job         INTEGER NOT NULL DEFAULT 0, -- the review job that holds it
  digest      INTEGER NOT NULL,           -- keyed hash of the role and the text as first stored
  preceded    INTEGER NOT NULL,           -- digest of the line before it in the client's history
  cut         INTEGER NOT NULL DEFAULT 0, -- the owner's count of forgets when text was last taken from it
  attachments TEXT NOT NULL,
  text        TEXT NOT NULL
);
CREATE UNIQUE INDEX messages_num ON messages (owner, num);
CREATE UNIQUE INDEX messages_id ON messages (owner, id, session, pool);
CREATE INDEX messages_seq ON messages (owner, seq);
CREATE INDEX messages_session ON messages (owner, session, num);
CREATE INDEX messages_parent ON messages (owner, session, parent, pool) WHERE parent <> '';
CREATE INDEX messages_time ON messages (owner, said_at, num);
CREATE INDEX messages_digest ON messages (owner, digest, num);
CREATE INDEX messages_waiting ON messages (owner, pool, num) WHERE review = 'waiting';

-- A memory that is gone keeps its row, with an empty status and body, so that indexes learn of it.
CREATE TABLE memories (
  owner  TEXT NOT NULL,
  id     TEXT NOT NULL,
  num    INTEGER NOT NULL,
  seq    INTEGER NOT NULL,
  pool   TEXT NOT NULL,
  kind   TEXT NOT NULL,
  status TEXT NOT NULL,
  core   INTEGER NOT NULL,
  asks   INTEGER NOT NULL, -- it waits for the user's answer
  gist   INTEGER NOT NULL, -- keyed hash of what it says, to find an exact repeat
  used   INTEGER NOT NULL DEFAULT 0,
  body   TEXT NOT NULL
);
CREATE UNIQUE INDEX memories_id ON memories (owner, id);
CREATE UNIQUE INDEX memories_num ON memories (owner, num);
CREATE INDEX memories_seq ON memories (owner, seq);
CREATE INDEX memories_kind ON memories (owner, kind, num);
CREATE INDEX memories_gist ON memories (owner, gist);
CREATE INDEX memories_core ON memories (owner, num) WHERE core = 1;
CREATE INDEX memories_asks ON memories (owner, num) WHERE asks = 1;

-- What each memory rests on: the messages that it quotes and the memories that it derives from.
CREATE TABLE supports (
  owner  TEXT NOT NULL,
  source INTEGER NOT NULL,
  memory INTEGER NOT NULL,
  PRIMARY KEY (owner, source, memory)
) WITHOUT ROWID;
CREATE INDEX supports_memory ON supports (owner, memory);

CREATE TABLE journal (
  owner  TEXT NOT NULL,
  id     INTEGER NOT NULL,
  digest INTEGER NOT NULL, -- keyed hash of the plan
  undone INTEGER NOT NULL,
  body   TEXT NOT NULL
);
CREATE UNIQUE INDEX journal_id ON journal (owner, id);
CREATE INDEX journal_digest ON journal (owner, digest);

CREATE TABLE records (
  owner   TEXT NOT NULL,
  pool    TEXT NOT NULL,
  kind    TEXT NOT NULL,
  name    TEXT NOT NULL,
  version INTEGER NOT NULL,
  scene   TEXT NOT NULL,
  labels  INTEGER NOT NULL,
  due     INTEGER NOT NULL,
  updated INTEGER NOT NULL,
  sources TEXT NOT NULL,
  data    BLOB NOT NULL
);
CREATE UNIQUE INDEX records_key ON records (owner, pool, kind, name);
CREATE INDEX records_due ON records (kind, due) WHERE due <> 0;

-- Keyed hashes of forgotten messages and memories. An erased message's own row keeps its id.
CREATE TABLE tombstones (
  owner  TEXT NOT NULL,
  digest INTEGER NOT NULL,
  PRIMARY KEY (owner, digest)
) WITHOUT ROWID;
