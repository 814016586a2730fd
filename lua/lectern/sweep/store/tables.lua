-- The plain tables and views of a store, which are there for other tools. Lectern itself reads the blobs.
local bookkeeping = require("lectern.frame.bookkeeping")
local lists = require("lectern.base.lists")
local outcome = require("lectern.sweep.outcome")
local saved = require("lectern.base.saved")
local terminal = require("lectern.base.terminal")
local values = require("lectern.sweep.values")

local MAX_COLUMNS = 1990 -- SQLite has 2000, and the view adds some
local MAX_VALUES = 900 -- in one statement; SQLite before 3.32 has 999
local MAX_ALTERATIONS = 8 -- each takes time in proportion to the columns, so for more the table is made anew
local ENDING = lists.join(bookkeeping.FLAGS, { "failure" })
local RESERVED = lists.positions { "_cell", "_missing", "_other_sweeps", "_rowid_" }

---@class lectern.ResultTable the rows of one version
---@field private connection lectern.Connection
---@field private name string
---@field private parameters string[] the names of the values in a key
---@field private plans table<string, lectern.InsertPlan> by the names of a cell's results
local Table = {}
Table.__index = Table

---@class lectern.InsertPlan
---@field names string[] of the values, after the cell's id
---@field statements string[] the first adds a row, and any others fill the rest of it

---@param name string
---@return string
local function quoted(name) return '"' .. name:gsub('"', '""') .. '"' end

---Points the view `results` at the version that was used last among those with results.
---@param connection lectern.Connection
function Table.refresh_view(connection)
  local shown = connection:sql(
    [[SELECT id FROM sweeps WHERE id IN (SELECT CAST(substr(name, 9) AS INTEGER) FROM sqlite_master WHERE name GLOB 'results_*')
    ORDER BY EXISTS (SELECT 1 FROM cells WHERE sweep = sweeps.id AND status IN ('done', 'diverged')) DESC, used DESC LIMIT 1]]
  )[1]
  connection:sql("DROP VIEW IF EXISTS results")
  local view = [[CREATE VIEW results AS SELECT *, (SELECT missing FROM progress WHERE id = @) AS _missing,
    (SELECT count(DISTINCT CASE WHEN other.name = own.name THEN other.id ELSE other.name END)
      FROM sweeps AS other, sweeps AS own WHERE own.id = @ AND other.id <> own.id
      AND (other.name <> own.name OR other.launch = own.launch)) AS _other_sweeps FROM results_@]]
  connection:sql((view:gsub("@", shown.id)))
end

---Within a transaction. It makes the table if there is none.
---@param connection lectern.Connection
---@param id integer the version's
---@param parameters string[]
---@return lectern.ResultTable
function Table.open(connection, id, parameters)
  local self = setmetatable(
    { connection = connection, name = "results_" .. id, parameters = parameters, plans = {} },
    Table
  )
  self:create {}
  return self
end

---@private
---@param columns string[]
function Table:create(columns)
  local declared = lists.join({ "_cell INTEGER REFERENCES cells" }, lists.map(columns, quoted))
  self.connection:sql(("CREATE TABLE IF NOT EXISTS %s (%s)"):format(self.name, table.concat(declared, ", ")))
  self.connection:sql(("CREATE INDEX IF NOT EXISTS cells_of_%s ON %s (_cell)"):format(self.name, self.name))
end

---@private
---@param existing string[]
---@param added string[]
function Table:widen(existing, added)
  local connection = self.connection
  if #added <= MAX_ALTERATIONS then
    for _, name in ipairs(added) do
      connection:sql(("ALTER TABLE %s ADD COLUMN %s"):format(self.name, quoted(name)))
    end
    return
  end
  local kept = table.concat(lists.join({ "_cell" }, lists.map(existing, quoted)), ", ")
  connection:sql(("CREATE TABLE narrower AS SELECT * FROM %s"):format(self.name))
  connection:sql("DROP TABLE " .. self.name)
  self:create(lists.join(existing, added))
  connection:sql(("INSERT INTO %s (%s) SELECT * FROM narrower"):format(self.name, kept))
  connection:sql("DROP TABLE narrower")
end

---The column for each name, which is added if need be. SQL cannot tell n from N, so the later of two such
---names gets an underscore.
---@private
---@param names string[]
---@return table<string, string>
function Table:columns_for(names)
  local existing = lists.map(
    self.connection:sql(("PRAGMA table_info(%s)"):format(self.name)),
    function(column) return column.name end
  )
  table.remove(existing, 1)
  local spelling, added, columns = {}, {}, {}
  for _, name in ipairs(existing) do
    spelling[name:lower()] = name
  end
  local taken = {}
  for _, name in ipairs(names) do
    local column = name:gsub("%z", "")
    while RESERVED[column:lower()] or taken[column] or (spelling[column:lower()] or column) ~= column do
      column = column .. "_"
    end
    if not spelling[column:lower()] and #existing + #added < MAX_COLUMNS then
      spelling[column:lower()] = column
      table.insert(added, column)
    end
    columns[name], taken[column] = spelling[column:lower()], true
  end
  self:widen(existing, added)
  return columns
end

---@private
---@param result lectern.Outcome
---@return lectern.InsertPlan
function Table:plan_for(result)
  local names = lists.join(self.parameters)
  local listed = lists.positions(names)
  -- The flags come before the results if those are so many that some get no column.
  local rest = #result.names < MAX_VALUES and lists.join(result.names, ENDING)
    or lists.join(ENDING, result.names)
  for _, name in ipairs(rest) do
    if not listed[name] then
      listed[name] = true
      table.insert(names, name)
    end
  end
  local columns = self:columns_for(names)
  local plan = { names = lists.filter(names, function(name) return columns[name] end), statements = {} }
  if #plan.names < #names then
    terminal.warn(
      ("%s keeps all the results, but SQL shows only %d columns"):format(self.connection.path, MAX_COLUMNS)
    )
  end
  for first = 1, #plan.names, MAX_VALUES do
    local part = table.move(plan.names, first, math.min(first + MAX_VALUES - 1, #plan.names), 1, {})
    local list = table.concat(lists.map(part, function(name) return quoted(columns[name]) end), ", ")
    local marks = table.concat(lists.map(part, function(_, i) return "?" .. i + 1 end), ", ")
    local statement = first == 1 and "INSERT INTO %s (_cell, %s) VALUES (?1, %s)"
      or "UPDATE %s SET (%s) = (%s) WHERE _rowid_ = ?1"
    table.insert(plan.statements, statement:format(self.name, list, marks))
  end
  return plan
end

---@param cell_id integer
---@param cell lectern.StoredCell
---@param result lectern.Outcome
function Table:insert(cell_id, cell, result)
  local signature = table.concat(result.names, "\0")
  self.plans[signature] = self.plans[signature] or self:plan_for(result)
  local plan = self.plans[signature]
  ---@type table<string, any>, table<string, any[]?>
  local shared, own = { failure = result.message }, lists.merge(result.columns)
  for _, name in ipairs(bookkeeping.FLAGS) do
    shared[name], own[name] = outcome.flag(result, name)
  end
  local texts = {}
  for i, object in ipairs(outcome.objects(result.names, result.columns, result.count)) do
    texts[object] = cell.texts and cell.texts[i] or saved.to_text(object)
  end
  local fields = values.unpack(cell.key, 1, #self.parameters)
  for row = 1, result.count do
    for c = #self.parameters + 1, #plan.names do
      local name = plan.names[c]
      local value = own[name] and own[name][row]
      if value == nil then
        value = shared[name]
      elseif type(value) == "userdata" then
        value = texts[value]
      end
      fields[c] = value
    end
    local id = cell_id
    for part, statement in ipairs(plan.statements) do
      local first = (part - 1) * MAX_VALUES + 1
      self.connection:sql(
        statement,
        id,
        table.unpack(fields, first, math.min(first + MAX_VALUES - 1, #plan.names))
      )
      id = self.connection.db:added() --[[@as integer]]
    end
  end
end

---@param cell_id integer
function Table:delete(cell_id)
  self.connection:sql(("DELETE FROM %s WHERE _cell = ?"):format(self.name), cell_id)
end

return Table
