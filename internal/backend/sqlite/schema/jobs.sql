-- A review job holds the messages whose job column names it. Only plan holds text; a forget clears or prunes it.
-- A row in the state 'draft' is a pool's previewed plan, and holds no messages.
CREATE TABLE jobs (
  owner TEXT NOT NULL,
  id    INTEGER NOT NULL,
  pool  TEXT NOT NULL,
  state TEXT NOT NULL,
  due   INTEGER NOT NULL, -- queued: the next try; running: the end of the lease
  lease TEXT NOT NULL,    -- names the worker that may write the row
  body  TEXT NOT NULL,
  plan  TEXT,
  PRIMARY KEY (owner, id)
);
CREATE INDEX jobs_state ON jobs (state);
CREATE INDEX messages_job ON messages (owner, job) WHERE job <> 0;
