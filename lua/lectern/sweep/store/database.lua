-- The SQLite file in which sweeps keep their cells.
local Connection = require("lectern.sweep.store.connection")
local Grid = require("lectern.sweep.grid")
local ResultTable = require("lectern.sweep.store.tables")
local core = require("lectern.core")
local json = require("dkjson")
local lists = require("lectern.base.lists")
local outcome = require("lectern.sweep.outcome")
local schema = require("lectern.sweep.store.schema")

local check = core.check

---@class lectern.Version one sweep's code and seed: a row of the table `sweeps`
---@field id? integer in this store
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
---@field launch? string the same for the sweeps of one run of a script

---@class lectern.StoredCell
---@field key string
---@field outcome string packed
---@field inputs? string packed
---@field kernel string
---@field texts? string[] the JSON of its objects, if that is at hand
---@field outcome_digest? string likewise
---@field finished? string
---@field checksum? string
---@field id? integer

---@class lectern.Store: lectern.Connection
---@field private format integer 0 if it has no tables yet
---@field private tables table<integer, lectern.ResultTable> by version
---@field private logging? boolean
local Store = setmetatable({}, Connection)
Store.__index = Store

---@private
function Store:identify()
  local found = self:sql(
    [[SELECT (SELECT application_id FROM pragma_application_id) AS application,
    (SELECT user_version FROM pragma_user_version) AS format, (SELECT count(*) FROM sqlite_master) AS tables]]
  )[1]
  self.format = found.format
  if found.tables == 0 and found.application == 0 then
    self.format = 0
  elseif found.application ~= schema.APPLICATION_ID then
    self:refuse_foreign()
  elseif found.format > schema.VERSION then
    local message = "%s is from a newer Lectern (format %d, and this one reads %d); it is unchanged"
    check.fail(message:format(self.path, found.format, schema.VERSION))
  end
end

---@param path string
---@param mode "read"|"write"|"create"
---@return lectern.Store
function Store.open(path, mode)
  local self = setmetatable(Connection.open(path, mode), Store) --[[@as lectern.Store]]
  self.tables = {}
  self:identify()
  if self.format == 0 then
    self:sql("PRAGMA page_size = 16384") -- smaller pages slow down large results, and larger ones small results
  end
  return self
end

---Switches to a write-ahead log, which makes a commit cost microseconds and lets others read.
function Store:start_logging()
  self:sql("PRAGMA journal_mode = WAL")
  self:sql("PRAGMA synchronous = NORMAL")
end

---Goes back to one file, as other machines need it. A kill may have left the log there.
function Store:stop_logging() self:sql("PRAGMA journal_mode = DELETE") end

---Does that when it closes, unless another process is using the log.
function Store:stop_logging_later() self.logging = true end

function Store:__close()
  self.db:run("ROLLBACK")
  if self.logging then
    self.db:run("PRAGMA journal_mode = DELETE")
  end
  self.db:close()
end

---The names for the values in a version's keys.
---@param version lectern.Version
---@return string[]
function Store.key_names(version)
  return lists.join(json.decode(version.parameters) --[[@as string[] ]], { "run" })
end

---The versions, the one used last first.
---@return lectern.Version[]
function Store:versions()
  if self.format == 0 then
    return {}
  end
  return self:sql("SELECT * FROM sweeps ORDER BY used DESC")
end

---@param a lectern.Version
---@param b lectern.Version
---@return boolean
function Store.is_same_version(a, b) return a.name == b.name and a.digest == b.digest end

---@param wanted lectern.Version
---@return lectern.Version?
function Store:find(wanted)
  return lists.filter(self:versions(), function(version) return Store.is_same_version(version, wanted) end)[1]
end

---@param version lectern.Version
---@param cell lectern.StoredCell
---@return string
local function checksum_of(version, cell)
  local outcome_digest = cell.outcome_digest or core.digest(cell.outcome)
  return core.digest(("s4s4s4"):pack(version.digest, cell.key, cell.inputs or "") .. outcome_digest)
end

---@private
---@param version lectern.Version
---@param from "cells"|"set_aside"
---@return lectern.StoredCell[] whole
---@return lectern.StoredCell[] damaged
function Store:checked_cells(version, from)
  local whole, damaged = {}, {}
  local columns = self.format == 1 and "" or ", inputs, checksum"
  local statement = "SELECT _rowid_ AS id, key, kernel, finished, outcome%s FROM %s WHERE sweep = ?"
  for _, cell in ipairs(self:sql(statement:format(columns, from), version.id)) do
    local has_types = type(cell.key) == "string"
      and type(cell.outcome) == "string"
      and type(cell.inputs or "") == "string"
    local is_whole = has_types and (self.format == 1 or cell.checksum == checksum_of(version, cell))
    table.insert(is_whole and whole or damaged, cell)
  end
  return whole, damaged
end

---@param version? lectern.Version
---@return lectern.StoredCell[] whole
---@return lectern.StoredCell[] damaged
function Store:cells(version)
  if not version then
    return {}, {}
  end
  return self:checked_cells(version, "cells")
end

---The results that gave way to others, when what their cells had read changed.
---@param version? lectern.Version
---@return lectern.StoredCell[]
function Store:cells_set_aside(version)
  if not version or self.format == 1 then
    return {}
  end
  return (self:checked_cells(version, "set_aside"))
end

---@private
---@param version lectern.Version
---@return lectern.ResultTable
function Store:table_of(version)
  self.tables[version.id] = self.tables[version.id]
    or ResultTable.open(self, version.id, Store.key_names(version))
  return self.tables[version.id]
end

-- The methods from here to `change` must be called within a transaction, after `change` has brought
-- the format up to date.

---Notes how many cells a version is to have.
---@param version lectern.Version
function Store:plan(version)
  local planned = version.share or Grid.count_with(version.grid, (self:cells(version)))
  self:sql("UPDATE sweeps SET planned = ? WHERE id = ?", planned, version.id)
end

---Takes a cell out. With `set_aside` it is kept, in case its inputs come back.
---@param version lectern.Version
---@param id integer
---@param set_aside? boolean
function Store:remove(version, id, set_aside)
  if set_aside then
    self:sql(
      [[INSERT OR REPLACE INTO set_aside SELECT sweep, key, finished, kernel, outcome, inputs, checksum
      FROM cells WHERE id = ? AND message IS NULL]],
      id
    )
  end
  self:table_of(version):delete(id)
  self:sql("DELETE FROM cells WHERE id = ?", id)
end

---Adds a cell, in the place of any that has its key. But a failure never takes the place of a result.
---@param version lectern.Version
---@param cell lectern.StoredCell
---@param result lectern.Outcome
function Store:put(version, cell, result)
  local checksum = checksum_of(version, cell)
  local old = self:sql(
    "SELECT id, status, inputs, checksum FROM cells WHERE sweep = ? AND key = CAST(? AS BLOB)",
    version.id,
    cell.key
  )[1]
  if old then
    if old.checksum == checksum or (outcome.has_rows(old.status) and not outcome.has_rows(result.status)) then
      return
    end
    self:remove(version, old.id, old.inputs ~= cell.inputs)
  end
  self:sql(
    [[INSERT INTO cells (sweep, key, status, seconds, finished, kernel, message, outcome, inputs, checksum)
    VALUES (?, CAST(? AS BLOB), ?, ?, coalesce(?, datetime('now')), ?, ?, CAST(? AS BLOB), CAST(? AS BLOB), ?)]],
    version.id,
    cell.key,
    result.status,
    result.seconds,
    cell.finished,
    cell.kernel,
    result.message,
    cell.outcome,
    cell.inputs,
    checksum
  )
  local id = self.db:added() --[[@as integer]]
  self:table_of(version):insert(id, cell, result)
end

---Brings an empty or older store up to the present format.
---@private
function Store:upgrade()
  local versions = self:versions()
  local cells = lists.map(versions, function(version) return (self:cells(version)) end)
  for step = self.format + 1, schema.VERSION do
    for _, statement in ipairs(schema.STEPS[step]) do
      self:sql(statement)
    end
  end
  self.format = schema.VERSION
  self:sql(("PRAGMA user_version = %d"):format(schema.VERSION))
  self:sql("DROP VIEW IF EXISTS results")
  for i, version in ipairs(versions) do -- each cell gains a checksum, and its rows their flags
    self:sql(("DROP TABLE IF EXISTS results_%d"):format(version.id))
    for _, cell in ipairs(cells[i]) do
      self:sql("UPDATE cells SET checksum = ? WHERE id = ?", checksum_of(version, cell), cell.id)
      self:table_of(version):insert(cell.id, cell, outcome.unpack(cell.outcome))
    end
    self:plan(version)
  end
end

---Adds a version if it is new. Returns it as it stands in this store.
---@param version lectern.Version
---@return lectern.Version
function Store:register(version)
  self:sql(
    [[INSERT OR IGNORE INTO sweeps (name, digest, parts, parameters, grid, script, seed, lectern, created, used)
    VALUES (?, ?, ?, ?, CAST(? AS BLOB), ?, ?, ?, datetime('now'), 0)]],
    version.name,
    version.digest,
    version.parts,
    version.parameters,
    version.grid,
    version.script,
    version.seed,
    version.lectern
  )
  local own = self:find(version) --[[@as lectern.Version]]
  if not own then
    self:fail("its list of sweeps does not match its index", "damaged")
  end
  self:table_of(own)
  return own
end

---Makes a version the current one, with its grid. Returns it as it stands in this store.
---@param version lectern.Version
---@return lectern.Version
function Store:use(version)
  self:sql(
    [[UPDATE sweeps SET grid = CAST(? AS BLOB), shard = ?, share = ?, launch = ?,
    used = (SELECT 1 + max(used) FROM sweeps) WHERE id = ?]],
    version.grid,
    version.shard,
    version.share,
    version.launch,
    self:register(version).id
  )
  local own = assert(self:find(version))
  self:plan(own)
  return own
end

---A transaction that may change which version the view `results` shows.
---@param action function
function Store:change(action)
  self:transaction(function()
    self:identify()
    if self.format < schema.VERSION then
      self:upgrade()
    end
    action()
    ResultTable.refresh_view(self)
  end)
end

---Waits until no other process is computing this version.
---@param version lectern.Version
---@param on_wait function called once, if there is a wait
function Store:claim(version, on_wait)
  if not self.db:lock(version.id) then
    on_wait()
    repeat
      core.await({}, 0.1)
    until self.db:lock(version.id)
  end
end

return Store
