-- lectern.results: what a store holds, without running anything.
local Grid = require("lectern.sweep.grid")
local Store = require("lectern.sweep.store.database")
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local outcome = require("lectern.sweep.outcome")
local text = require("lectern.base.text")
local unpack_values = require("lectern.sweep.values").unpack

local check = core.check

---@param versions lectern.Version[] the one used last first
---@param options lectern.ResultsOptions
---@param path string
---@return lectern.Version
local function choose(versions, options, path)
  local latest, by_id = {}, {}
  for _, version in ipairs(versions) do
    latest[version.name], by_id[version.id] = latest[version.name] or version, version
  end
  local names = lists.keys(latest)
  if options.version ~= nil then
    local found = by_id[check.count(options.version, "results: version")]
    return found
      or check.fail(
        ("results: %s has no version %d, only %s"):format(path, options.version, text.list(lists.keys(by_id)))
      )
  elseif options.name == nil and #names > 1 and not latest[""] then
    check.fail(
      ("results: %s holds the sweeps %s; give the name of one"):format(
        path,
        text.list(lists.map(names, text.literal))
      )
    )
  end
  return latest[check.choice(options.name or names[1], "results: name", names)]
end

---Sorts keys as the version's last grid lists their values, and any other values after those.
---@param keys any[][]
---@param version lectern.Version
---@param count integer values in a key
---@return integer[] order
local function grid_order(keys, version, count)
  local grid, places = Grid.unpack(version.grid), {}
  for c = 1, count do
    local listed, others = grid[c] or {}, {}
    local ranks = lists.positions(listed)
    for _, key in ipairs(keys) do
      others[key[c]] = not ranks[key[c]] or nil
    end
    ranks = lists.positions(lists.join(listed, lists.keys(others)))
    local size = #lists.keys(ranks)
    for i, key in ipairs(keys) do
      places[i] = (places[i] or 0.0) * size + ranks[key[c]] - 1
    end
  end
  return core.order(places, #keys)
end

---@param path string
---@param options? lectern.ResultsOptions
---@return lectern.Frame
return function(path, options)
  options = check.options(options or {}, "results", { "name", "version" })
  local store <close> = Store.open(check.string(path, "results: the store"), "write")
  local versions = store:versions()
  if not versions[1] then
    return require("lectern.frame").new {}
  end
  local version = choose(versions, options, path)
  local cells, names = store:cells(version), Store.key_names(version)
  local keys = lists.map(cells, function(cell) return (unpack_values(cell.key, 1, #names)) end)
  local order, cell = grid_order(keys, version, #names), {}
  return outcome.join({ table.unpack(names, 1, #names - 1) }, #cells, function(i)
    for c, name in ipairs(names) do
      cell[name] = keys[order[i]][c]
    end
    return cell, outcome.unpack(cells[order[i]].outcome)
  end)
end
