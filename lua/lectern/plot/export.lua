-- lectern.export: an experiment's tables and figures into one folder. And lectern.check_outputs, which
-- makes sure before the experiment that they can go there.
local core = require("lectern.core")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local outputs = require("lectern.base.outputs")
local public = require("lectern.base.public")

local check = core.check
local export = {}

local FIGURE_FORMATS = { "pdf", "png" }

---@param folder string
---@param name string
---@param extension string
---@return string
local function path_in(folder, name, extension) return ("%s/%s.%s"):format(folder, name, extension) end

---@param folder string
---@param items table<string, lectern.Frame|lectern.Figure>
function export.write(folder, items)
  if type(items) ~= "table" or getmetatable(items) then
    check.expected(items, "export: the second argument", "a table of frames and figures by name")
  end
  local tables, figures = {}, {}
  for _, name in ipairs(lists.keys(items)) do
    local what = "export: " .. check.string(name, "export: each name")
    if public.is(items[name], frame.class) then
      table.insert(tables, name)
    elseif public.is(items[name], require("lectern.plot").class) then
      table.insert(figures, name)
    else
      check.expected(items[name], what, "a frame or a figure")
    end
  end
  core.make_folder(check.string(folder, "export: the folder"))
  for _, name in ipairs(tables) do -- first, as they do not depend on gnuplot
    items[name]:write(path_in(folder, name, "csv"))
  end
  for _, name in ipairs(figures) do
    for _, format in ipairs(FIGURE_FORMATS) do
      items[name]:save(path_in(folder, name, format))
    end
  end
end

---@alias lectern.PlannedFile { path: string, kind: lectern.FileKind, header: string? }

---@param value any one string or a list of them
---@param what string
---@return string[]
local function strings_in(value, what)
  if value == nil then
    return {}
  end
  local list = check.list(lists.of(value), what, "a string or a list of them")
  return lists.map(list, function(name) return check.string(name, what) end)
end

---@param options lectern.OutputsOptions
---@return lectern.PlannedFile[]
local function planned_files(options)
  local folder = check.string(options.folder, "check_outputs: folder")
  local tables = options.tables or {}
  if type(tables) ~= "table" or getmetatable(tables) then
    check.expected(tables, "check_outputs: tables", "a table of headers by name")
  end
  local planned = {}
  for _, name in ipairs(lists.keys(tables)) do
    local path = path_in(folder, check.string(name, "check_outputs: each table's name"), "csv")
    local header = check.string(tables[name], "check_outputs: the header of " .. name)
    table.insert(planned, { path = path, kind = "table", header = header })
  end
  for _, name in ipairs(strings_in(options.figures, "check_outputs: figures")) do
    for _, format in ipairs(FIGURE_FORMATS) do
      table.insert(planned, { path = path_in(folder, name, format), kind = format })
    end
  end
  if options.model then
    table.insert(planned, { path = check.string(options.model, "check_outputs: model"), kind = "model" })
  end
  return planned
end

---What is the same for all the paths and links that lead to one file, whether or not it exists yet.
---@param path string
---@return string
local function identity_of(path)
  local _, identity = core.regular_file(path)
  local folder, name = path:match("^(.-)([^/]*)$")
  return identity or ("%s/%s"):format(core.real_path(folder .. "."), name)
end

---@param options lectern.OutputsOptions
function export.check(options)
  check.options(options, "check_outputs", { "folder", "tables", "figures", "model", "inputs" })
  local planned = planned_files(options)
  local roles = {} -- by identity
  for _, path in ipairs(strings_in(options.inputs, "check_outputs: inputs")) do
    roles[identity_of(path == "-" and "/dev/stdin" or path)] = "an input"
  end
  core.make_folder(options.folder)
  for _, file in ipairs(planned) do
    local identity = identity_of(file.path)
    if roles[identity] then
      check.fail(
        ("cannot write %s, which is also %s; choose another name or folder"):format(
          file.path,
          roles[identity]
        )
      )
    end
    roles[identity] = "another output"
    local head = outputs.check(file.path, file.kind)
    if head and file.header and head:gsub("[\r\n]", ","):find(file.header .. ",", 1, true) ~= 1 then
      outputs.refuse(file.path, "not a table that this command writes")
    end
  end
end

return export
