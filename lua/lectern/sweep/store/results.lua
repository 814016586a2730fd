-- lectern.results: what a store holds, without running anything.
local Grid = require("lectern.sweep.grid")
local Store = require("lectern.sweep.store.database")
local core = require("lectern.core")
local frame = require("lectern.frame")
local json = require("dkjson")
local kernels = require("lectern.sweep.store.kernels")
local lists = require("lectern.base.lists")
local outcome = require("lectern.sweep.outcome")
local reads = require("lectern.base.reads")
local terminal = require("lectern.base.terminal")
local text = require("lectern.base.text")
local values = require("lectern.sweep.values")

local check = core.check
local results = {}

---@param store lectern.Store
---@param version lectern.Version
---@return integer
local function count_results(store, version)
  return store:sql(
    "SELECT count(*) AS n FROM cells WHERE sweep = ? AND status IN ('done', 'diverged')",
    version.id
  )[1].n
end

---The versions among which the options choose, the one used last first.
---@param versions lectern.Version[]
---@param options lectern.ResultsOptions
---@param path string
---@return lectern.Version[]
local function candidates(versions, options, path)
  local names = lists.keys(lists.positions(lists.map(versions, function(version) return version.name end)))
  local name = options.name and check.choice(options.name, "results: name", names)
  if options.version then
    local id = options.version
    local found = lists.filter(versions, function(version) return version.id == id end)
    if not found[1] then
      local ids = lists.sorted(lists.map(versions, function(version) return version.id end))
      check.fail(("results: %s has no version %d, only %s"):format(path, id, text.list(ids)))
    elseif name and found[1].name ~= name then
      check.fail(
        ("results: version %d of %s is of the sweep %s"):format(id, path, text.literal(found[1].name))
      )
    end
    return found
  elseif not name and #names > 1 and names[1] ~= "" then
    check.fail(
      ("results: %s holds the sweeps %s; give the name of one"):format(
        path,
        text.list(lists.map(names, text.literal))
      )
    )
  end
  return lists.filter(versions, function(version) return version.name == (name or names[1]) end)
end

---What a user should know about the other sweeps in a store.
---@param versions lectern.Version[]
---@param shown lectern.Version
---@param options lectern.ResultsOptions
---@return string[] notes
local function notes_on_others(versions, shown, options)
  local names, siblings, notes = {}, {}, {}
  for _, version in ipairs(versions) do
    if version.name ~= shown.name then
      names[text.literal(version.name)] = true
    elseif version ~= shown and version.launch and version.launch == shown.launch then
      table.insert(siblings, version.id)
    end
  end
  if next(names) and not (options.name or options.version) then
    table.insert(notes, ("it also holds other sweeps, by the names %s"):format(text.list(lists.keys(names))))
  end
  if siblings[1] and not options.version then
    local message =
      "this is version %d; the same script made other sweeps without names of their own, as version %s"
    table.insert(notes, message:format(shown.id, text.list(lists.sorted(siblings))))
  end
  return notes
end

---@param cells lectern.StoredCell[]
---@return string[] names of the inputs that were not the same for all the cells that read them
local function disputed_inputs(cells)
  local records, first, disputed = {}, {}, {}
  for _, cell in ipairs(cells) do
    if cell.inputs then
      records[cell.inputs] = true
    end
  end
  for record in pairs(records) do
    for id, digests in pairs(values.unpack(record, 1, 1)[1]) do
      local digest = tostring(digests):match("[^\0]*$") -- as the cell left it
      first[id] = first[id] or digest
      if digest ~= first[id] then
        disputed[id:match("\0([^\0]*)")] = true
      end
    end
  end
  return lists.keys(disputed)
end

---Says if cells come from kernels that differ, or from more than one state of an input.
---@param cells lectern.StoredCell[]
---@return string[] notes
function results.notes_on_origins(cells)
  local notes = { kernels.note(cells) }
  local disputed = disputed_inputs(cells)
  if disputed[1] then
    local message =
      "this was not the same for all its runs: %s. The script will compute the outdated ones again"
    table.insert(notes, message:format(text.list(disputed, 5)))
  end
  return notes
end

---@param path string of a store that has a Slurm job's folder beside it
---@return string
function results.note_on_tasks(path)
  return ("what a Slurm job has finished is in %s.tasks, until the script is run again"):format(path)
end

---Sorts keys as the version's last grid lists their values, and any other values after those.
---@param keys any[][]
---@param version lectern.Version
---@return integer[] order
local function grid_order(keys, version)
  local places = {}
  for c, listed in ipairs(Grid.unpack(version.grid)) do
    local others, ranks = {}, lists.positions(listed)
    for _, key in ipairs(keys) do
      if not ranks[key[c]] then
        others[key[c]] = true
      end
    end
    local all = lists.join(listed, lists.keys(others))
    ranks = lists.positions(all)
    for i, key in ipairs(keys) do
      places[i] = (places[i] or 0.0) * #all + ranks[key[c]] - 1
    end
  end
  return core.order(places, #keys)
end

---@param version lectern.Version
---@param cells lectern.StoredCell[]
---@return lectern.Frame
local function frame_of(version, cells)
  local names = Store.key_names(version)
  local keys = lists.map(cells, function(cell) return (values.unpack(cell.key, 1, #names)) end)
  local order, parameters = grid_order(keys, version), {}
  return outcome.join({ table.unpack(names, 1, #names - 1) }, #cells, function(i)
    for c, name in ipairs(names) do
      parameters[name] = keys[order[i]][c]
    end
    return parameters, outcome.unpack(cells[order[i]].outcome)
  end)
end

---@param version lectern.Version
---@param cells lectern.StoredCell[]
---@param damaged integer
---@return string? note on the cells that have no result
local function note_on_gaps(version, cells, damaged)
  local finished =
    #lists.filter(cells, function(cell) return outcome.has_rows(outcome.status_of(cell.outcome)) end)
  local planned = Grid.count_with(version.grid, cells)
  if finished == planned and damaged == 0 then
    return nil
  end
  local gaps = {}
  for _, gap in ipairs {
    { #cells - finished, "failed" },
    { damaged, "damaged" },
    { planned - #cells - damaged, "missing" },
  } do
    if gap[1] > 0 then
      table.insert(gaps, ("%d %s"):format(gap[1], gap[2]))
    end
  end
  return ("only %d of %s have results (%s)"):format(
    finished,
    text.count(planned, "run"),
    table.concat(gaps, ", ")
  )
end

---@param path string
---@param options lectern.ResultsOptions
---@return lectern.Frame
---@return string[] notes
function results.read(path, options)
  local store <close> = Store.open(path, "write") -- only a writer can finish what a kill left undone
  store:sql("BEGIN") -- so that all of this is seen at one moment
  local versions = store:versions()
  if not versions[1] then
    return frame.new {}, { "it holds no sweep" }
  end
  local named = candidates(versions, options, path)
  local shown = lists.filter(named, function(version) return count_results(store, version) > 0 end)[1]
    or named[1]
  local notes = notes_on_others(versions, shown, options)
  if shown ~= named[1] then
    table.insert(
      notes,
      ("this is version %d, as the latest, version %d, has no results"):format(shown.id, named[1].id)
    )
  end
  local cells, damaged = store:cells(shown)
  notes[#notes + 1] = note_on_gaps(shown, cells, #damaged)
  if core.file_kind(path .. ".tasks") then
    table.insert(notes, results.note_on_tasks(path))
  end
  return frame_of(shown, cells), lists.join(notes, results.notes_on_origins(cells))
end

---@param path string
---@param options? lectern.ResultsOptions
---@return lectern.Frame
function results.open(path, options)
  options = check.options(options or {}, "results", { "name", "version" })
  check.string(path, "results: the store")
  local choice = {
    name = options.name and check.string(options.name, "results: name"),
    version = options.version and check.count(options.version, "results: version"),
  }
  reads.note("results", path .. "\0" .. json.encode(choice, { keyorder = { "name", "version" } }))
  local rows, notes = results.read(path, choice)
  for _, note in ipairs(notes) do
    terminal.note(("%s: %s"):format(path, note))
  end
  return rows
end

return results
