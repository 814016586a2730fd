-- A sweep with a store: finds what is already done, and has the rest computed here or elsewhere.
local Store = require("lectern.sweep.store.database")
local core = require("lectern.core")
local files = require("lectern.base.files")
local fingerprint = require("lectern.sweep.digest.fingerprint")
local inputs = require("lectern.sweep.digest.inputs")
local json = require("dkjson")
local kernels = require("lectern.sweep.store.kernels")
local lists = require("lectern.base.lists")
local outcome = require("lectern.sweep.outcome")
local role = require("lectern.sweep.role")
local settings = require("lectern.base.settings")
local shards = require("lectern.sweep.store.shards")
local survey = require("lectern.sweep.store.survey")
local terminal = require("lectern.base.terminal")
local text = require("lectern.base.text")
local traceback = require("lectern.base.traceback")
require("lectern.sweep.digest.observer") -- each cell would otherwise load it for itself

---@class lectern.Resume
---@field sweep lectern.Sweep
---@field path string
---@field version lectern.Version
---@field keys string[] by cell
---@field order integer[] the cells, scattered
---@field private present lectern.Present
local Resume = {}
Resume.__index = Resume

---The sweeps of one run of a script share this. One of them is not an edit of another.
local LAUNCH = core.digest(("%s %s %s"):format(os.time(), core.now(), core.process_id()))

---@return string?
local function script_text()
  local source = settings.script
  if not source and arg and arg[0] then
    source = files.read(arg[0])
  end
  if source and utf8.len(source) and not source:find("\0") then
    return source
  end
  return nil
end

---@param sweep lectern.Sweep
---@param depends any[]
---@return lectern.Resume
function Resume.new(sweep, depends)
  local digest, parts = fingerprint.of(sweep, depends)
  local version = {
    name = sweep.name,
    digest = digest,
    parts = parts,
    parameters = json.encode(sweep.grid.names),
    grid = sweep.grid:pack(),
    script = script_text(),
    seed = sweep.seed,
    lectern = core.version,
    launch = not settings.from_input and LAUNCH or nil,
  }
  return setmetatable(
    { sweep = sweep, path = sweep.store, version = version, present = inputs.present(sweep.library) },
    Resume
  )
end

---Takes these cells as outcomes, where the sweep has none yet.
---@param cells table<string, lectern.StoredCell> by key
---@param failures? boolean whether a cell that failed counts as done
function Resume:take(cells, failures)
  local outcomes = self.sweep.outcomes
  for index, key in ipairs(self.keys) do
    local cell = cells[key]
    local is_wanted = cell and not outcomes[index]
    if is_wanted and inputs.whole_floats(cell.inputs) == self.sweep.grid:whole_floats(index) then
      local result = outcome.unpack(cell.outcome)
      result.inputs, result.kernel = cell.inputs, cell.kernel
      if failures or not result.message then
        outcomes[index] = result
      end
    end
  end
end

---Takes the cells of a store that may be used.
---@param store lectern.Store
---@return lectern.Survey
function Resume:load(store)
  local found = survey.of(store, self.version, self.present)
  self:take(found.usable)
  return found
end

---@param cells? integer[] by default all
---@return integer[]
function Resume:missing(cells)
  return lists.filter(cells or self.order, function(index) return not self.sweep.outcomes[index] end)
end

---Within `Store:change`: makes the store show the cells that are usable, and no others.
---@param store lectern.Store
---@param found lectern.Survey
function Resume:tidy(store, found)
  local version = assert(store:find(self.version))
  for _, cell in ipairs(found.stale) do
    store:remove(version, cell.id, true)
  end
  local is_in_grid = lists.positions(self.keys)
  for key, cell in pairs(found.usable) do
    if not is_in_grid[key] and not outcome.has_rows(outcome.status_of(cell.outcome)) then
      store:remove(version, cell.id) -- no run would try it again
    end
  end
  for _, cell in ipairs(found.returning) do
    store:put(version, cell, outcome.unpack(cell.outcome))
  end
  store:plan(version)
end

---Makes this version the store's current one, and this process the only one that computes it.
---@param store lectern.Store
function Resume:take_over(store)
  local version = self.version
  local previous = lists.filter(store:versions(), function(other) return other.name == version.name end)[1]
  local is_sibling = previous and previous.launch and previous.launch == version.launch
  if previous and not is_sibling and not store:find(version) then
    local message = "%s: computing afresh, as this changed: %s. The old results stay there as version %d"
    terminal.note(message:format(store.path, fingerprint.changes(previous.parts, version.parts), previous.id))
  end
  store:change(function() self.version = store:use(version) end)
  store:claim(
    self.version,
    function()
      terminal.note(("%s: waiting for another process that is computing the same sweep"):format(store.path))
    end
  )
end

---Loads a store that this process has taken over, and says what it will compute again.
---@param store lectern.Store
---@return lectern.Survey
function Resume:prepare(store)
  local found = self:load(store)
  survey.explain(
    found,
    store.path,
    lists.positions(lists.map(self:missing(), function(index) return self.keys[index] end))
  )
  if found.damaged[1] then
    store:change(function()
      for _, cell in ipairs(found.damaged) do
        store:remove(self.version, cell.id)
      end
    end)
  end
  return found
end

---Until a cell gives a result, the store goes on showing what it had. So a typo, or a run in the wrong
---folder, takes nothing away.
---@private
---@param store lectern.Store
---@param found lectern.Survey
---@param cells integer[]
---@param compute lectern.Compute
function Resume:compute_into(store, found, cells, compute)
  local is_tidy = false
  compute(self:missing(cells), #cells, function(index, result, answer)
    result.inputs = result.inputs and self.present:complete(result.inputs)
    local cell = { key = self.keys[index], outcome = answer[1], inputs = result.inputs }
    result.kernel = kernels.label(answer.has_lapack)
    cell.kernel = result.kernel
    cell.outcome_digest = answer[3]
    cell.texts = table.move(answer, 4, #answer, 1, {})
    if is_tidy then
      return store:transaction(function() store:put(self.version, cell, result) end)
    end
    is_tidy = outcome.has_rows(result.status)
    store:change(function()
      if is_tidy then
        self:tidy(store, found)
      end
      store:put(self.version, cell, result)
    end)
  end)
  if not is_tidy and not self:missing(cells)[1] then
    store:change(function() self:tidy(store, found) end)
  end
  if not core.file_kind(store.path) then
    terminal.warn(("%s was removed while the sweep ran, so these results are not stored"):format(store.path))
  end
end

---Computes some cells into a file of their own.
---@param path string
---@param shard string its name, as I/N
---@param cells integer[]
---@param compute lectern.Compute
function Resume:compute_share(path, shard, cells, compute)
  local store <close> = Store.open(path, "create")
  self.version.shard, self.version.share = shard, #cells
  self:take_over(store)
  self:compute_into(store, self:prepare(store), cells, compute)
end

---@private
---@param cells integer[] that have just been computed
---@param stored table<string, lectern.StoredCell> by key
---@return boolean
function Resume:have_failed_again(cells, stored)
  for _, index in ipairs(cells) do
    local result = self.sweep.outcomes[index]
    if not (stored[self.keys[index]] and result and result.message) then
      return false
    end
  end
  return true
end

---Computes one share, unless the store already has the whole sweep.
---@private
---@param compute lectern.Compute
---@return boolean whole
function Resume:run_shard(compute)
  local stored = {}
  if core.file_kind(self.path) then
    local store <close> = Store.open(self.path, "read")
    stored = self:load(store).usable
  end
  if not self:missing()[1] then
    return true
  end
  local index, count = table.unpack(assert(role.shard()))
  local path, name = shards.path(self.path, index, count), ("%d/%d"):format(index, count)
  local cells = self:missing(shards.share(self.order, index, count))
  self:compute_share(path, name, cells, compute)
  if self.sweep.records_errors and self:have_failed_again(cells, stored) then
    self:take(stored, true) -- cells that always fail must not keep the script from its later sweeps
    if not self:missing()[1] then
      return true
    end
  end
  terminal.note(("shard %s is in %s. When all are done, run again without --shard"):format(name, path))
  return false
end

---Merges the shard files that lie beside the store.
---@private
---@param store lectern.Store
---@return string? gaps
function Resume:absorb_shards(store)
  local merged, others, keys = {}, {}, {}
  for _, path in ipairs(shards.beside(self.path)) do
    local shares = shards.try_to_read(path)
    local own = lists.filter(
      shares or {},
      function(share) return Store.is_same_version(share.version, self.version) end
    )[1]
    if own then
      store:change(function() shards.absorb(store, own) end)
      table.insert(merged, own)
      for _, cell in ipairs(own.cells) do
        keys[cell.key] = true
      end
    elseif shares then
      table.insert(others, path)
    end
  end
  if others[1] then
    local message =
      "from other code or another seed, and so not merged: %s. `lectern merge` can keep them as another version"
    terminal.note(message:format(text.list(others, 3)))
  end
  if merged[1] then
    terminal.note(
      ("%s: merged %s from %s beside it"):format(
        self.path,
        text.count(#lists.keys(keys), "run"),
        text.count(#merged, "shard file")
      )
    )
  end
  return shards.gaps(merged)
end

---For a store that has every cell.
---@private
---@param store lectern.Store
---@param found lectern.Survey
function Resume:reopen(store, found)
  local current, version = store:versions()[1], self.version
  local is_current = Store.is_same_version(current, version) and current.grid == version.grid
  if not is_current or found.returning[1] or found.stale[1] then
    local _, problem = pcall(
      store.change,
      store,
      function() -- a store that cannot be written can still be read
        store:use(version)
        self:tidy(store, found)
      end
    )
    if traceback.is_interrupt(problem) then
      error(problem, 0)
    end
  end
  local runs = #self.order == 1 and "its one run is" or ("all %d runs are"):format(#self.order)
  terminal.note(("%s: %s already there"):format(self.path, runs))
end

---@private
---@param store lectern.Store
---@param compute lectern.Compute
function Resume:complete(store, compute)
  if role.slurm_tasks() then -- other machines cannot share a write-ahead log
    store:stop_logging()
  else
    store:start_logging()
  end
  self:take_over(store)
  local gaps = self:absorb_shards(store)
  if not role.slurm_tasks() and core.file_kind(self.path .. ".tasks") then
    require("lectern.sweep.slurm").collect(self, store)
  end
  local found = self:prepare(store)
  local missing = #self:missing()
  if missing < #self.order then
    local sequel = missing > 0 and gaps and "; " .. gaps or ""
    terminal.note(
      ("%s: %d of %d runs are already there%s"):format(self.path, #self.order - missing, #self.order, sequel)
    )
  end
  if role.slurm_tasks() then
    require("lectern.sweep.slurm").submit_and_wait(self, store)
  else
    self:compute_into(store, found, self.order, compute)
  end
  survey.warn_of_changes(self.sweep)
end

---Fills the sweep's outcomes.
---@param compute lectern.Compute computes cells in this process's workers
---@return boolean whole false if only a share was computed
function Resume:run(compute)
  self.keys, self.order = self.sweep.grid:keys(), self.sweep.grid:scattered()
  if role.task() then
    return require("lectern.sweep.slurm").run_task(self, compute)
  elseif role.shard() then
    return self:run_shard(compute)
  end
  local store <close> = Store.open(self.path, "create")
  store:stop_logging_later()
  local found = self:load(store)
  if self:missing()[1] then
    self:complete(store, compute)
  else
    self:reopen(store, found)
  end
  local note = kernels.note(self.sweep.outcomes)
  if note then
    terminal.note(("%s: %s"):format(self.path, note))
  end
  shards.remove_merged(store, self.version)
  return true
end

return Resume
