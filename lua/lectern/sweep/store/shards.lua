-- Shares of a sweep in files of their own, and how they come together again.
local Store = require("lectern.sweep.store.database")
local core = require("lectern.core")
local files = require("lectern.base.files")
local fingerprint = require("lectern.sweep.digest.fingerprint")
local lists = require("lectern.base.lists")
local outcome = require("lectern.sweep.outcome")
local results = require("lectern.sweep.store.results")
local terminal = require("lectern.base.terminal")
local text = require("lectern.base.text")

local check = core.check
local shards = {}

---@class lectern.Share what a shard file holds of one version
---@field version lectern.Version
---@field cells lectern.StoredCell[]

---@param store string
---@param index integer
---@param count integer
---@return string
function shards.path(store, index, count) return ("%s.shard-%d-of-%d"):format(store, index, count) end

---The shard files beside a store.
---@param store string
---@return string[]
function shards.beside(store)
  local folder, name = store:match("^(.-)([^/]*)$")
  local found = {}
  for _, file in ipairs(core.list_folder(folder .. ".") or {}) do
    if file:match("^(.*)%.shard%-%d+%-of%-%d+$") == name then
      table.insert(found, folder .. file)
    end
  end
  return lists.sorted(found)
end

---The cells of one share: a stretch of the scattered order, and so a fair sample of the grid.
---@generic T
---@param order T[]
---@param index integer
---@param count integer
---@return T[]
function shards.share(order, index, count)
  return table.move(order, (index - 1) * #order // count + 1, index * #order // count, 1, {})
end

---@param path string
function shards.remove(path)
  os.remove(path)
  os.remove(path .. "-journal")
end

---@param path string
---@param mode "read"|"write"
---@return lectern.Share[]
local function shares_in(path, mode)
  local shard <close> = Store.open(path, mode)
  shard:sql("BEGIN")
  return lists.map(
    shard:versions(),
    function(version) return { version = version, cells = (shard:cells(version)) } end
  )
end

---All that a shard file holds, the version used last first. The file is never opened for writing: its task
---may be running on another machine, and where locks are per machine that would undo the task's work.
---@param path string
---@return lectern.Share[]
function shards.read(path)
  local journal = files.read(path .. "-journal")
  if not journal then
    return shares_in(path, "read")
  end
  -- A write is under way, or was cut short. It is rolled back in a copy.
  local folder = core.make_private_folder()
  local copy = folder .. "/" .. path:match("[^/]*$")
  local _ <close> = setmetatable({}, {
    __close = function()
      shards.remove(copy)
      os.remove(folder)
    end,
  })
  files.write(copy, files.read(path) or "")
  files.write(copy .. "-journal", journal)
  return shares_in(copy, "write")
end

---The same, but a file that cannot be read is only reported.
---@param path string
---@param quietly? boolean
---@return lectern.Share[]?
function shards.try_to_read(path, quietly)
  local succeeded, shares = pcall(shards.read, path)
  if succeeded then
    return shares
  elseif require("lectern.base.traceback").is_interrupt(shares) then
    error(shares, 0)
  elseif not quietly then
    terminal.warn(("%s is left out: %s"):format(path, (tostring(shares):gsub("^[^\n]-:%d+: ", ""))))
  end
  return nil
end

---Within `Store:change`.
---@param store lectern.Store
---@param share lectern.Share
function shards.absorb(store, share)
  local version = store:register(share.version)
  for _, cell in ipairs(share.cells) do
    store:put(version, cell, outcome.unpack(cell.outcome))
  end
  store:plan(version)
end

---Whether a store has all that a share has to give: a result for each of its cells, from the same inputs.
---An unfinished share may still be growing, so it counts only if the store has its whole grid.
---@param store lectern.Store
---@param share lectern.Share
---@param whole lectern.Version one of which the store has every cell
---@return boolean
local function is_merged(store, share, whole)
  local function origin_of(cell) return ("s4"):pack(cell.key) .. (cell.inputs or "") end
  local version = store:find(share.version)
  local own =
    lists.positions(lists.map(lists.join((store:cells(version)), store:cells_set_aside(version)), origin_of))
  for _, cell in ipairs(share.cells) do
    if not own[origin_of(cell)] and outcome.has_rows(outcome.status_of(cell.outcome)) then
      return false
    end
  end
  if #share.cells >= (share.version.share or 0) then
    return true
  end
  return #share.cells > 0 and Store.is_same_version(share.version, whole) and share.version.grid == whole.grid
end

---Removes the shard files beside a store that have nothing more to give it, so that they do not bring a
---deleted store back.
---@param store lectern.Store
---@param whole lectern.Version one of which the store has every cell
function shards.remove_merged(store, whole)
  for _, path in ipairs(shards.beside(store.path)) do
    local shares = shards.try_to_read(path, true) or {}
    local merged = lists.filter(shares, function(share) return is_merged(store, share, whole) end)
    if shares[1] and #merged == #shares then
      shards.remove(path)
    end
  end
end

---Says which shares are absent or unfinished.
---@param shares lectern.Share[]
---@return string? gaps
function shards.gaps(shares)
  local count, present, words = 0, {}, {}
  for _, share in ipairs(shares) do
    local name, lacking = share.version.shard or "1/1", (share.version.share or 0) - #share.cells
    present[name] = true
    count = tonumber(name:match("%d+$")) --[[@as integer]]
    if lacking > 0 then
      table.insert(words, ("shard %s lacks %s"):format(name, text.count(lacking, "cell")))
    end
  end
  local names = lists.map(lists.range(1, count), function(index) return index .. "/" .. count end)
  local absent = lists.filter(names, function(name) return not present[name] end)
  if absent[1] then
    local message = #absent > 1 and "shards %s are missing" or "shard %s is missing"
    table.insert(words, 1, message:format(text.list(absent, 20)))
  end
  return words[1] and text.list(words, 10)
end

---@param a lectern.Version
---@param b lectern.Version
---@return string? difference
local function difference_of(a, b)
  if a.name ~= b.name then
    return "the sweep's name"
  elseif a.digest ~= b.digest then
    return fingerprint.changes(a.parts, b.parts)
  elseif a.grid ~= b.grid then
    return "the grid or the repeats"
  elseif a.shard:match("%d+$") ~= b.shard:match("%d+$") then
    return "the number of shards"
  end
  return nil
end

---The latest share of each file, if they belong together.
---@param paths string[]
---@return lectern.Share[]
local function matching_shares(paths)
  local shares = {}
  for i, path in ipairs(paths) do
    shares[i] = shards.read(path)[1]
    if not (shares[i] and shares[i].version.shard) then
      check.fail(("merge: %s is not a shard"):format(path))
    end
    local difference = difference_of(shares[1].version, shares[i].version)
    if difference then
      local message = "merge: %s and %s do not belong together: they differ in %s. Nothing was merged"
      check.fail(message:format(paths[1], path, difference))
    end
  end
  return shares
end

---The version that a store shows, if that is another one, and was computed after all of these shares.
---@param store lectern.Store
---@param shares lectern.Share[]
---@return lectern.Version?
local function successor_of(store, shares)
  local version, finished = shares[1].version, ""
  local shown = lists.filter(store:versions(), function(other) return other.name == version.name end)[1]
  if not shown or Store.is_same_version(shown, version) then
    return nil
  end
  for _, share in ipairs(shares) do
    for _, cell in ipairs(share.cells) do
      if type(cell.finished) == "string" and cell.finished > finished then
        finished = cell.finished
      end
    end
  end
  local later = store:sql("SELECT 1 FROM cells WHERE sweep = ? AND finished > ? LIMIT 1", shown.id, finished)
  return later[1] and shown
end

---@param path string
---@param named? string[]
---@return integer cells
function shards.merge(path, named)
  check.string(path, "merge: the store")
  local paths = named and check.list(named, "merge: the shards", "a list of files") or shards.beside(path)
  for i = 1, #paths do
    check.string(paths[i], "merge: a shard")
  end
  if not paths[1] and core.file_kind(path .. ".tasks") then
    check.fail("merge: there are no shards; " .. results.note_on_tasks(path))
  elseif not paths[1] then
    check.fail(("merge: there is no file such as %s; name the shards"):format(shards.path(path, 1, 2)))
  end
  local shares, total = matching_shares(paths), 0
  local version = lists.merge(shares[1].version)
  version.shard, version.share = nil, nil
  local store <close> = Store.open(path, "create")
  local successor = successor_of(store, shares)
  store:change(function()
    version = store:use(version)
    if successor then
      store:use(successor)
    end
    for _, share in ipairs(shares) do
      shards.absorb(store, share)
      total = total + #share.cells
    end
  end)
  if successor then
    local message = "%s: these shards are older than its results, and are kept there as version %d"
    terminal.note(message:format(path, version.id))
  end
  local gaps = shards.gaps(shares)
  if gaps then
    check.fail(("merge: %s has the %s that there were, but %s"):format(path, text.count(total, "cell"), gaps))
  end
  local failed = store:sql("SELECT failed FROM progress WHERE id = ?", version.id)[1].failed
  if failed > 0 then
    terminal.warn(("merge: %d of the cells failed; the script will try them again"):format(failed))
  end
  for _, note in ipairs(results.notes_on_origins((store:cells(version)))) do
    terminal.note(("%s: %s"):format(path, note))
  end
  if not named then
    shards.remove_merged(store, version)
  end
  return total
end

return shards
