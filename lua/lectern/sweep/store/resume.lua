-- A sweep with a store: finds what is already done, and has the rest computed here or elsewhere.
local Store = require("lectern.sweep.store.database")
local core = require("lectern.core")
local files = require("lectern.base.files")
local fingerprint = require("lectern.sweep.digest.fingerprint")
local json = require("dkjson")
local lists = require("lectern.base.lists")
local outcome = require("lectern.sweep.outcome")
local role = require("lectern.sweep.role")
local settings = require("lectern.base.settings")
local shards = require("lectern.sweep.store.shards")
local terminal = require("lectern.base.terminal")
local text = require("lectern.base.text")

---@class lectern.Resume
---@field sweep lectern.Sweep
---@field path string
---@field version lectern.Version
---@field keys string[] by cell
---@field order integer[] the cells, scattered
local Resume = {}
Resume.__index = Resume

---The digests of the sweeps that this script has run. One of those is not an edit of another.
local digests_here = {}

---@return string?
local function script_text()
  local source = settings.script
  if not source and arg and arg[0] then
    source = files.read(arg[0])
  end
  return source and utf8.len(source) and not source:find("\0") and source or nil
end

---@param sweep lectern.Sweep
---@param path string
---@param depends any[]
---@return lectern.Resume
function Resume.new(sweep, path, depends)
  local found = fingerprint.of(sweep, depends)
  digests_here[found.digest] = not settings.from_input
  local version = {
    name = sweep.name,
    digest = found.digest,
    parts = json.encode(found.parts, { keyorder = lists.keys(found.parts) }),
    parameters = json.encode(sweep.grid.names),
    grid = sweep.grid:pack(),
    script = script_text(),
    seed = sweep.seed,
    lectern = core.version,
  }
  return setmetatable({ sweep = sweep, path = path, version = version }, Resume)
end

---Takes this version's cells from a store.
---@param store lectern.Store
---@param failures? boolean whether a cell that failed counts as done
function Resume:load(store, failures)
  local found, outcomes, foreign = {}, self.sweep.outcomes, nil
  for _, cell in ipairs(store:cells(store:find(self.version))) do
    found[cell.key] = (failures or outcome.has_rows(cell.outcome)) and cell or nil
  end
  for index, key in ipairs(self.keys) do
    local cell = not outcomes[index] and found[key]
    if cell then
      outcomes[index], foreign =
        outcome.unpack(cell.outcome), cell.kernel ~= core.kernel and cell.kernel or foreign
    end
  end
  if foreign then
    terminal.note(
      ("%s has cells from the %s kernel, whose last bits differ from this %s one's"):format(
        store.path,
        foreign,
        core.kernel
      )
    )
  end
end

---@param cells integer[]
---@return integer[]
function Resume:missing(cells)
  return lists.filter(cells, function(index) return not self.sweep.outcomes[index] end)
end

---Makes this version the store's current one, and the only process that computes it this one.
---@param store lectern.Store
function Resume:take_over(store)
  local version = self.version
  local previous = lists.filter(store:versions(), function(other) return other.name == version.name end)[1]
  if previous and not store:find(version) and not digests_here[previous.digest] then
    local message = "%s: computing afresh, as this changed: %s. The old results stay there as version %d"
    terminal.note(message:format(store.path, fingerprint.changes(previous.parts, version.parts), previous.id))
  end
  version.id = store:use(version)
  store:claim(
    version.id,
    function()
      terminal.note(("%s: waiting for another process that is computing the same sweep"):format(store.path))
    end
  )
  self:load(store)
end

---@param store lectern.Store
---@param cells integer[]
---@param compute fun(cells: integer[], on_outcome: function)
function Resume:compute_into(store, cells, compute)
  local names = Store.key_names(self.version)
  compute(self:missing(cells), function(index, result, packed)
    store:transaction(
      function()
        store:put(
          self.version.id,
          names,
          { key = self.keys[index], kernel = core.kernel, outcome = packed },
          result
        )
      end
    )
  end)
end

---Merges the shard files that lie beside the store.
---@param store lectern.Store
---@return { shard: string, lacking: integer, path: string }[]
function Resume:absorb_shards(store)
  local found = {}
  for _, path in ipairs(shards.beside(self.path)) do
    local theirs, cells = shards.absorb(store, self.version, path)
    found[#found + 1] = theirs and { shard = theirs.shard, lacking = theirs.share - cells, path = path }
    if not theirs and not role.slurm_tasks() then
      terminal.note(("%s is from other code or another seed, and is not merged"):format(path))
    end
  end
  return found
end

---Computes one share, unless the store already has the whole sweep.
---@param compute fun(cells: integer[], on_outcome: function)
---@return boolean whole
function Resume:run_shard(compute)
  local index, count = table.unpack(assert(role.shard()))
  local earlier = self.sweep.ordinal < (role.task_sweep or 0)
  if core.real_path(self.path) then
    local store <close> = Store.open(self.path, "read")
    self:load(store, earlier)
  end
  if not self:missing(self.order)[1] and self.sweep.ordinal ~= role.task_sweep then
    return true
  end
  local share, path =
    self:missing(shards.share(self.order, index, count)), shards.path(self.path, index, count)
  do
    local store <close> = Store.open(path, "create")
    self.version.shard, self.version.share = ("%d/%d"):format(index, count), #share
    self:take_over(store)
    self:compute_into(store, share, compute)
  end
  terminal.note(
    ("shard %d/%d is in %s. When all are done, run again without --shard"):format(index, count, path)
  )
  return false
end

---Fills the sweep's outcomes.
---@param compute fun(cells: integer[], on_outcome: function) computes cells in this process's workers
---@return boolean whole false if only a shard was computed
function Resume:run(compute)
  self.keys, self.order = self.sweep.grid:keys(), self.sweep.grid:scattered()
  if role.shard() then
    return self:run_shard(compute)
  end
  local store <close> = Store.open(self.path, "create")
  local current, slurm = store:versions()[1], role.slurm_tasks()
  self:load(store)
  if not self:missing(self.order)[1] then
    local unchanged = current.digest == self.version.digest
      and current.name == self.version.name
      and current.grid == self.version.grid
    if not unchanged then -- a store that cannot be written can still be read
      pcall(store.use, store, self.version)
    end
    terminal.note(
      ("%s: all %s already there"):format(self.path, text.count(#self.order, "run is", "runs are"))
    )
    return true
  end

  if not slurm then -- other machines cannot share a write-ahead log
    store:start_logging()
  end
  self:take_over(store)
  local found = self:absorb_shards(store)
  if found[1] then
    self:load(store)
  end
  local missing = #self:missing(self.order)
  if missing < #self.order then
    local gaps = missing > 0 and not slurm and shards.gaps(found)
    terminal.note(
      ("%s: %d of %d runs are already there%s"):format(
        self.path,
        #self.order - missing,
        #self.order,
        gaps and "; " .. gaps or ""
      )
    )
  end
  if slurm then
    require("lectern.sweep.store.slurm")(self, store)
  else
    self:compute_into(store, self.order, compute)
  end
  return true
end

return Resume
