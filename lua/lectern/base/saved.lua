-- The envelope of a saved object: its format, version and kind. doc/formats.md describes it.
local core = require("lectern.core")
local dkjson = require("dkjson")
local files = require("lectern.base.files")
local json = require("lectern.base.json")
local lists = require("lectern.base.lists")
local npy = require("lectern.base.npy")
local outputs = require("lectern.base.outputs")
local public = require("lectern.base.public")
local state = require("lectern.base.state")
local text = require("lectern.base.text")
local traceback = require("lectern.base.traceback")

local check = core.check
local saved = {}

local FORMAT = "lectern"
local HEAD_BYTES = 1 << 18 -- far more than the header of any .npy file of numbers

---@param value any
---@return lectern.FileFormat?
local function file_of(value)
  local description = state.description_of(value)
  return description and description.file
end

---@param output lectern.Output
---@param object any
local function write(output, object)
  local file = assert(file_of(object))
  local fields, names
  if file.key then
    fields, names = { [file.key] = object }, { file.key }
  else
    fields, names = state.of(object)
  end
  local version = file.version_for and file.version_for(object) or file.version
  local heading = { format = FORMAT, version = version, kind = getmetatable(object).__name }
  json.write(output, lists.merge(fields, heading), lists.join({ "format", "version", "kind" }, names))
  output:write("\n")
end

---@param object any a network, a trainer or a model
---@param path string
function saved.save(object, path)
  check.string(path, "save: the file name")
  outputs.write(path, getmetatable(object).__name, function(output) write(output, object) end)
end

---An object as a table's cell holds it: JSON for a network or an array, and else as it prints.
---@param object any
---@return string
function saved.to_text(object)
  if public.is(object, core.classes.array) then
    return files.to_string(function(output) json.write(output, object) end)
  elseif public.is(object, core.classes.network) then
    return files.to_string(function(output) write(output, object) end)
  end
  return tostring(object)
end

---pcall, except that Ctrl-C goes through.
---@param action function
---@param ... any
---@return boolean succeeded
---@return any ...
local function attempt(action, ...)
  local results = table.pack(pcall(action, ...))
  if not results[1] and traceback.is_interrupt(results[2]) then
    error(results[2], 0)
  end
  return table.unpack(results, 1, results.n)
end

---@param source string
---@param name string the file's
---@return table<string, any>
local function parse(source, name)
  local parsed, fields, after, problem = attempt(dkjson.decode, source, 1, nil, nil)
  local whole = parsed and type(fields) == "table" and not source:find("%S", after)
  if not whole and source:find('^[^{]?[^{]?[^{]?%s*{%s*"format"%s*:%s*"lectern"') then
    check.fail(("%s is cut short or damaged: %s"):format(name, problem or "it is not one JSON object"))
  elseif not whole or fields.format ~= FORMAT then
    check.fail(("%s is not a network, trainer or model that Lectern saved, nor a .npy file"):format(name))
  end
  return fields
end

---The kinds of file, for the classes that are loaded.
---@return table<string, lectern.FileFormat>
local function kinds()
  local found = {}
  for name, class in pairs(public.classes) do
    found[name] = class.description and class.description.file
  end
  return found
end

---@param source string
---@param name string the file's
---@return any
function saved.decode(source, name)
  if npy.is_npy(source) then
    return npy.decode(source, name)
  elseif source:find("^PK\3\4") then
    check.fail(name .. " is a zip archive, such as .npz; unzip it, and load the .npy files in it")
  end
  local fields = parse(source, name)
  local file = kinds()[fields.kind]
  local newest = file and file.version or 1
  if type(fields.version) == "number" and fields.version > newest then
    local message = "%s is from a newer Lectern (format version %s, and this one reads %d)"
    check.fail(message:format(name, text.plain(fields.version), newest))
  end
  local succeeded, result = attempt(function()
    check.count(fields.version, "version", 1, newest)
    check.choice(fields.kind, "kind", lists.keys(kinds()))
    if file.key then
      return state.build(fields.kind, fields[file.key])
    end
    return state.build(fields.kind, fields)
  end)
  if not succeeded then
    check.fail(("%s is damaged: %s"):format(name, (result:gsub("^[^\n]-:%d+: ", ""))))
  end
  return result
end

---@param path string
---@return any
function saved.load(path)
  check.string(path, "load: the file name")
  if path == "-" or not core.regular_file(path) then -- a pipe can be read only once
    return saved.decode(files.read_input(path), path)
  end
  local head = files.read_input(path, HEAD_BYTES)
  if #head < HEAD_BYTES then
    return saved.decode(head, path)
  elseif npy.is_npy(head) then -- its numbers go straight from the file to the array
    local file <close> = assert(io.open(path, "rb"))
    return npy.decode(head, path, file)
  end
  return saved.decode(files.read_input(path), path)
end

return saved
