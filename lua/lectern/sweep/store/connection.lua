-- A connection to a store's file, which waits for other processes and explains SQLite's failures.
local core = require("lectern.core")
local terminal = require("lectern.base.terminal")

local check = core.check

local QUIET_SECONDS, MAX_SECONDS = 2, 120 -- of waiting for another process

---@class lectern.Connection
---@field path string
---@field db lectern.Database
local Connection = {}
Connection.__index = Connection

---@param path string
---@param count integer
---@return string bytes the first of a file
local function beginning_of(path, count)
  local file <close> = io.open(path, "rb")
  return file and file:read(count) or ""
end

---@param path string
---@param mode "read"|"write"|"create"
---@return lectern.Connection
function Connection.open(path, mode)
  local db, problem = core.open_database(path, mode)
  if not db then
    check.fail(("cannot open the store %s: %s"):format(path, problem))
  end
  local self = setmetatable({ path = path, db = db }, Connection)
  if #beginning_of(path, 2) == 1 then -- SQLite would take it for an empty database
    self:refuse_foreign()
  end
  return self
end

function Connection:refuse_foreign()
  check.fail(("%s is not a Lectern store; it is unchanged"):format(self.path))
end

---@param problem? string
---@param kind? string
function Connection:fail(problem, kind)
  if kind == "foreign" and beginning_of(self.path, 6) ~= "SQLite" then
    self:refuse_foreign()
  elseif kind == "foreign" or kind == "damaged" then
    local message = "%s is damaged (%s). Move it away, and its cells will be computed again;"
      .. " sqlite3's command .recover may save some of them first"
    check.fail(message:format(self.path, problem))
  end
  check.fail(("cannot use the store %s: %s; the cells already in it are safe"):format(self.path, problem))
end

---@return string
function Connection:who_has_it()
  if core.file_kind(self.path .. ".lock") == "folder" then -- that is the lock where a file system has none
    return ("another process is using it; if none is, remove the folder %s.lock"):format(self.path)
  end
  return "another process is using it"
end

---@param statement string
---@param ... any
---@return table[] rows
function Connection:sql(statement, ...)
  local rows, problem, kind = self.db:run(statement, ...)
  if rows then
    return rows
  end
  local started, told = core.now(), false
  while kind == "busy" and core.now() < started + MAX_SECONDS do
    if not told and core.now() > started + QUIET_SECONDS then
      told = true
      terminal.note(("%s: waiting, as %s"):format(self.path, self:who_has_it()))
    end
    core.await({}, 0.002)
    rows, problem, kind = self.db:run(statement, ...)
  end
  if not rows then
    self:fail(kind == "busy" and self:who_has_it() or problem, kind)
  end
  return rows --[[@as table[] ]]
end

---@param action function
function Connection:transaction(action)
  self:sql("BEGIN IMMEDIATE")
  action()
  self:sql("COMMIT")
end

return Connection
