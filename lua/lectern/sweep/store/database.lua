-- The SQLite file in which sweeps keep their cells. doc/formats.md describes it.
local core = require("lectern.core")
local json = require("dkjson")
local lists = require("lectern.base.lists")
local unpack_values = require("lectern.sweep.values").unpack

local check = core.check

local APPLICATION_ID, FORMAT = 0x4C43544E, 2 -- "LCTN"
local SCHEMA = {
  [[CREATE TABLE sweeps (id INTEGER PRIMARY KEY, name TEXT NOT NULL, digest TEXT NOT NULL,
    parts TEXT, parameters TEXT, grid BLOB, shard TEXT, share INTEGER, script TEXT, seed INTEGER,
    lectern TEXT, created TEXT, used INTEGER, UNIQUE (name, digest))]],
  [[CREATE TABLE cells (id INTEGER PRIMARY KEY, sweep INTEGER NOT NULL REFERENCES sweeps,
    key BLOB NOT NULL, status TEXT, seconds REAL, finished TEXT, kernel TEXT, message TEXT,
    outcome BLOB, UNIQUE (sweep, key))]],
  ("PRAGMA application_id = %d"):format(APPLICATION_ID),
}

---@class lectern.Version one sweep's code and seed: a row of the table `sweeps`
---@field id? integer
---@field name string
---@field digest string
---@field parts string
---@field parameters string
---@field grid string
---@field shard? string
---@field share? integer
---@field script? string
---@field seed? integer
---@field lectern string

---@class lectern.StoredCell
---@field key string
---@field status? string
---@field outcome string packed
---@field kernel string
---@field finished? string

---@class lectern.Store
---@field path string
---@field private db lectern.Database
---@field private empty boolean whether it has no tables yet
---@field private logging? boolean
---@field private columns table<integer, table<string, string>> for each version, its SQL names
local Store = {}
Store.__index = Store

---@param problem? string
function Store:fail(problem)
  if problem == "file is not a database" then
    check.fail(("%s is not a Lectern store; it is unchanged"):format(self.path))
  end
  check.fail(("cannot use the store %s: %s; the cells already in it are safe"):format(self.path, problem))
end

---@param statement string
---@param ... any
---@return table[] rows
function Store:sql(statement, ...)
  local rows, problem = self.db:run(statement, ...)
  return rows or self:fail(problem) --[[@as table[] ]]
end

---@param action function
function Store:transaction(action)
  self:sql("BEGIN IMMEDIATE")
  action()
  self:sql("COMMIT")
end

---@private
function Store:identify()
  local found = self:sql(
    [[SELECT (SELECT application_id FROM pragma_application_id) AS application,
    (SELECT user_version FROM pragma_user_version) AS format, (SELECT count(*) FROM sqlite_master) AS tables]]
  )[1]
  self.empty = found.tables == 0 and found.application == 0
  if not self.empty and found.application ~= APPLICATION_ID then
    self:fail("file is not a database")
  elseif not self.empty and found.format > FORMAT then
    local message = "%s is from a newer Lectern (format %d, and this one reads %d); it is unchanged"
    check.fail(message:format(self.path, found.format, FORMAT))
  end
end

---@param path string
---@param mode "read"|"write"|"create"
---@return lectern.Store
function Store.open(path, mode)
  local db, problem = core.open_database(path, mode)
  if not db then
    check.fail(("cannot open the store %s: %s"):format(path, problem))
  end
  local self = setmetatable({ path = path, db = db, columns = {} }, Store)
  -- SQLite takes a file of one byte for an empty database.
  local file <close> = io.open(path, "rb")
  if file and file:seek("end") == 1 then
    self:fail("file is not a database")
  end
  if file then
    file:close()
  end
  self:identify()
  return self
end

---Switches to a write-ahead log, which makes a commit cost microseconds and lets others read.
function Store:start_logging()
  self:sql("PRAGMA journal_mode = WAL")
  self:sql("PRAGMA synchronous = NORMAL")
  self.logging = true
end

function Store:__close()
  self.db:try("ROLLBACK")
  if self.logging then -- back to one file, which can be read from any folder
    self.db:try("PRAGMA journal_mode = DELETE")
  end
  self.db:close()
end

---The versions, the one used last first.
---@return lectern.Version[]
function Store:versions() return self.empty and {} or self:sql("SELECT * FROM sweeps ORDER BY used DESC") end

---@param wanted { name: string, digest: string }
---@return lectern.Version?
function Store:find(wanted)
  return lists.filter(
    self:versions(),
    function(version) return version.name == wanted.name and version.digest == wanted.digest end
  )[1]
end

---@param name string
---@return string
local function quoted(name) return '"' .. name:gsub('"', '""') .. '"' end

---Makes a version the current one, adding it if it is new.
---@param version lectern.Version
---@return integer id
function Store:use(version)
  local id
  self:transaction(function()
    self:identify()
    for _, statement in ipairs(self.empty and SCHEMA or {}) do
      self:sql(statement)
    end
    self.empty = false
    self:sql(("PRAGMA user_version = %d"):format(FORMAT)) -- version 2 only adds kinds of value
    self:sql(
      [[INSERT INTO sweeps (name, digest, parts, parameters, script, seed, lectern, created)
      VALUES (?, ?, ?, ?, ?, ?, ?, datetime('now')) ON CONFLICT DO NOTHING]],
      version.name,
      version.digest,
      version.parts,
      version.parameters,
      version.script,
      version.seed,
      version.lectern
    )
    id = self:find(version).id
    self:sql(
      [[UPDATE sweeps SET grid = CAST(? AS BLOB), shard = ?, share = ?,
      used = (SELECT 1 + coalesce(max(used), 0) FROM sweeps) WHERE id = ?]],
      version.grid,
      version.shard,
      version.share,
      id
    )
    self:sql(("CREATE TABLE IF NOT EXISTS results_%d (_cell INTEGER REFERENCES cells)"):format(id))
    self:sql("DROP VIEW IF EXISTS results")
    self:sql(("CREATE VIEW results AS SELECT * FROM results_%d"):format(id))
  end)
  return id
end

---Waits until no other process is computing this version.
---@param id integer
---@param on_wait function called once, if there is a wait
function Store:claim(id, on_wait)
  if not self.db:lock(id) then
    on_wait()
    repeat
      core.await({}, 0.1)
    until self.db:lock(id)
  end
end

---@param version? lectern.Version
---@return lectern.StoredCell[]
function Store:cells(version)
  return version
      and self:sql(
        "SELECT key, status, kernel, finished, outcome FROM cells WHERE sweep = ? ORDER BY id",
        version.id
      )
    or {}
end

---The SQL name for a column, which is added if need be. SQL cannot tell n from N, so the later of
---two such names gets an underscore.
---@private
---@param id integer
---@param name string
---@return string
function Store:column_for(id, name)
  self.columns[id] = self.columns[id] or {}
  if not self.columns[id][name] then
    local existing, candidate = {}, name == "_cell" and "_cell_" or name
    for _, column in ipairs(self:sql(("PRAGMA table_info(results_%d)"):format(id))) do
      existing[column.name:lower()] = column.name
    end
    while (existing[candidate:lower()] or candidate) ~= candidate do
      candidate = candidate .. "_"
    end
    if not existing[candidate:lower()] then
      self:sql(("ALTER TABLE results_%d ADD COLUMN %s"):format(id, quoted(candidate)))
    end
    self.columns[id][name] = quoted(candidate)
  end
  return self.columns[id][name]
end

---Adds a cell, within a transaction. A cell that has a result keeps it.
---@param id integer the version's
---@param parameters string[] the names for the key's values, and "run"
---@param cell lectern.StoredCell
---@param result lectern.Outcome
function Store:put(id, parameters, cell, result)
  local added = self:sql(
    [[INSERT INTO cells (sweep, key, status, seconds, finished, kernel, message, outcome)
    VALUES (?1, CAST(?2 AS BLOB), ?3, ?4, coalesce(?5, datetime('now')), ?6, ?7, CAST(?8 AS BLOB))
    ON CONFLICT DO UPDATE SET status = ?3, seconds = ?4, finished = excluded.finished, kernel = ?6,
      message = ?7, outcome = excluded.outcome WHERE message IS NOT NULL RETURNING id]],
    id,
    cell.key,
    result.status,
    result.seconds,
    cell.finished,
    cell.kernel,
    result.message,
    cell.outcome
  )[1]
  if not added or result.message then
    return
  end
  local names = lists.map(
    lists.join(parameters, result.names),
    function(name) return self:column_for(id, name) end
  )
  local statement = ("INSERT INTO results_%d (%s, _cell) VALUES (%s?)"):format(
    id,
    table.concat(names, ", "),
    ("?, "):rep(#names)
  )
  local values = unpack_values(cell.key, 1, #parameters)
  values[#names + 1] = added.id
  for row = 1, result.count do
    for c, name in ipairs(result.names) do
      local value = result.columns[name][row]
      values[#parameters + c] = type(value) == "userdata" and require("lectern.base.saved").to_text(value)
        or value
    end
    self:sql(statement, table.unpack(values, 1, #names + 1))
  end
end

---How many cells of a version a file holds, or 0 if that cannot be told at once.
---@param path string
---@param version lectern.Version
---@return integer
function Store.peek(path, version)
  local db <close> = core.open_database(path, "read")
  local statement = "SELECT count(*) AS n FROM cells JOIN sweeps ON sweep = sweeps.id WHERE digest = ?"
  local rows = db and db:try(statement, version.digest)
  return rows and rows[1].n or 0
end

---The names for the values in a version's keys.
---@param version lectern.Version
---@return string[]
function Store.key_names(version)
  return lists.join(json.decode(version.parameters) --[[@as string[] ]], { "run" })
end

return Store
