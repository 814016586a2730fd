-- Shares of a sweep in files of their own, and how they come together again.
local Store = require("lectern.sweep.store.database")
local core = require("lectern.core")
local fingerprint = require("lectern.sweep.digest.fingerprint")
local lists = require("lectern.base.lists")
local outcome = require("lectern.sweep.outcome")
local text = require("lectern.base.text")

local check = core.check
local shards = {}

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
    found[#found + 1] = file:match("^(.*)%.shard%-%d+%-of%-%d+$") == name and folder .. file or nil
  end
  return lists.sorted(found)
end

---The cells of one share: a stretch of the scattered order, and so a fair sample of the grid.
---@param order integer[]
---@param index integer
---@param count integer
---@return integer[]
function shards.share(order, index, count)
  return table.move(order, (index - 1) * #order // count + 1, index * #order // count, 1, {})
end

---Copies one version's cells from a shard file.
---@param store lectern.Store
---@param version lectern.Version the store's own, with its id
---@param path string
---@return lectern.Version? theirs nil if the file has none of that version
---@return integer cells
function shards.absorb(store, version, path)
  local shard <close> = Store.open(path, "write")
  local theirs = shard:find(version)
  local cells, names = shard:cells(theirs), Store.key_names(version)
  store:transaction(function()
    for _, cell in ipairs(cells) do
      store:put(version.id, names, cell, outcome.unpack(cell.outcome))
    end
  end)
  return theirs, #cells
end

---Says which shares are absent or unfinished.
---@param found { shard: string, lacking: integer }[]
---@return string? gaps
function shards.gaps(found)
  local count, present, words, absent = 0, {}, {}, {}
  for _, one in ipairs(found) do
    present[one.shard], count = true, tonumber(one.shard:match("%d+$")) --[[@as integer]]
    words[#words + 1] = one.lacking > 0
        and ("shard %s lacks %s"):format(one.shard, text.count(one.lacking, "cell"))
      or nil
  end
  for index = 1, count do
    absent[#absent + 1] = not present[index .. "/" .. count] and index .. "/" .. count or nil
  end
  if absent[1] then
    table.insert(
      words,
      1,
      (#absent > 1 and "shards %s are missing" or "shard %s is missing"):format(text.list(absent, 20))
    )
  end
  return words[1] and text.list(words, 10)
end

---The version that some shard files share.
---@param paths string[]
---@return lectern.Version
local function common_version(paths)
  local first
  for _, path in ipairs(paths) do
    local shard <close> = Store.open(path, "write")
    local version = shard:versions()[1]
    if not (version and version.shard) then
      check.fail(("merge: %s is not a shard"):format(path))
    end
    first = first or version
    local difference = (version.name ~= first.name and "the sweep's name")
      or (version.digest ~= first.digest and fingerprint.changes(first.parts, version.parts))
      or (version.grid ~= first.grid and "the grid or the repeats")
      or (version.shard:match("%d+$") ~= first.shard:match("%d+$") and "the number of shards")
    if difference then
      check.fail(
        ("merge: %s and %s do not belong together: they differ in %s. Nothing was merged"):format(
          paths[1],
          path,
          difference
        )
      )
    end
  end
  return first
end

---@param path string
---@param paths? string[]
---@return integer cells
function shards.merge(path, paths)
  check.string(path, "merge: the store")
  paths = lists.map(
    paths and check.list(paths, "merge: the shards", "a list of files") or shards.beside(path),
    function(shard) return check.string(shard, "merge: a shard") end
  )
  if not paths[1] then
    check.fail(("merge: there is no file such as %s; name the shards"):format(shards.path(path, 1, 2)))
  end
  local version, found, total = common_version(paths), {}, 0
  local store <close> = Store.open(path, "create")
  version.shard, version.share = nil, nil
  version.id = store:use(version)
  for i, shard in ipairs(paths) do
    local theirs, cells = shards.absorb(store, version, shard)
    assert(theirs)
    found[i], total = { shard = theirs.shard, lacking = theirs.share - cells }, total + cells
  end
  local gaps = shards.gaps(found)
  if gaps then
    check.fail(("merge: %s has the %s that there were, but %s"):format(path, text.count(total, "cell"), gaps))
  end
  local failed = #lists.filter(store:cells(version), function(cell) return cell.status == "failed" end)
  if failed > 0 then
    require("lectern.base.terminal").warn(
      ("merge: %d of the cells failed; the script will try them again"):format(failed)
    )
  end
  return total
end

return shards
