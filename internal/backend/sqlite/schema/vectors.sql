-- The embedding of a message or a memory. Rows are deleted when their item's text changes or goes.
CREATE TABLE vectors (
  owner TEXT NOT NULL,
  num   INTEGER NOT NULL,
  model TEXT NOT NULL,
  seq   INTEGER NOT NULL, -- the change counter when it was stored
  width INTEGER NOT NULL, -- 0 if the model gave nothing usable
  data  BLOB NOT NULL     -- little-endian float32
);
CREATE UNIQUE INDEX vectors_item ON vectors (owner, num, model);
CREATE INDEX vectors_seq ON vectors (owner, model, seq);
