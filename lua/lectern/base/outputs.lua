-- The files that are written for the user, and what they may replace: only a file of their own kind.
local core = require("lectern.core")
local files = require("lectern.base.files")
local lists = require("lectern.base.lists")

local check = core.check
local outputs = {}

local HEAD_BYTES = 1024

---@alias lectern.FileKind "table"|"network"|"trainer"|"model"|"array"|"pdf"|"png"|"svg"|"eps"|"tex"|"gp"

---The kinds of file that their first bytes tell. The first pattern that matches decides.
local SIGNATURES = {
  { "^SQLite format 3\0", "store", "a store or another SQLite database" },
  { "^\x93NUMPY", "array", "a .npy array" },
  { "^%%PDF%-", "pdf", "a PDF file" },
  { "^\x89PNG", "png", "a PNG picture" },
  { "^<%?xml.-<svg%s", "svg", "an SVG picture" },
  { "^%%!PS", "eps", "a PostScript file" },
  { "^%% GNUPLOT: LaTeX", "tex", "a figure for LaTeX" },
  { "^set encoding utf8\r?\n", "gp", "a gnuplot script" },
  { '^%s*{%s*"', "json", "a JSON file" },
  { "^[^\n]*[\0-\8\14-\31]", "binary", "a binary file" },
  { "^\x89", "binary", "a binary file" },
  { "^#!", "script", "a script" },
}

local IS_SAVED = lists.positions { "network", "trainer", "model" }

---The names of the columns of each table that this process has read, by its real path.
---@type table<string, table<string, integer>>
local inputs = {}

---The paths that this process has written, as they were given.
---@type table<string, boolean>
local written = {}

---The class of the object in a JSON text, if Lectern saved it.
---@param source string
---@return string?
local function saved_class(source)
  local class = source:match('"kind"%s*:%s*"(%a+)"')
  if IS_SAVED[class] and source:find('"format"%s*:%s*"lectern"') then
    return class
  end
  return nil
end

---@param path string a real path
---@param head string
---@return string kind
---@return string description
local function kind_of(path, head)
  head = head:gsub("^\u{FEFF}", "")
  for _, signature in ipairs(SIGNATURES) do
    local pattern, kind, description = table.unpack(signature)
    if head:find(pattern) then
      -- Another program may have moved the fields of a saved object beyond the head.
      local class = kind == "json" and (saved_class(head) or saved_class(files.read(path) or ""))
      if class then
        return class, "a saved " .. class
      end
      return kind, description
    end
  end
  if path:find("%.lua$") then
    return "script", "a script"
  end
  return "table", "a table or other text"
end

---@param path string
---@param reason string
function outputs.refuse(path, reason)
  check.fail(
    ("will not replace %s, which is %s; choose another name, or remove it first"):format(path, reason)
  )
end

---Fails if the path has a file that one of this kind may not replace. A table that the script has read
---may be saved back, which is told by a column that the new table keeps.
---@param path string
---@param kind lectern.FileKind
---@param columns? string[] a table's
---@return string? head the first bytes of the file that would be replaced
local function check_replaced(path, kind, columns)
  local real_path = core.regular_file(path)
  local head = real_path and files.read(real_path, HEAD_BYTES)
  if not (real_path and head) or head == "" then
    return nil
  end
  local old_columns = inputs[real_path]
  if old_columns and not written[path] then
    if not lists.filter(columns or {}, function(name) return old_columns[name] end)[1] then
      outputs.refuse(path, "a table that this script has read")
    end
  else
    local old_kind, description = kind_of(real_path, head)
    if old_kind ~= kind then
      outputs.refuse(path, description)
    end
  end
  return head
end

---Fails now if `outputs.write` would fail later, as far as that can be known. It changes nothing.
---@param path string
---@param kind lectern.FileKind
---@param columns? string[] a table's
---@return string? head the first bytes of the file that would be replaced
function outputs.check(path, kind, columns)
  local is_stream = core.real_path(path) and not core.regular_file(path) and not core.real_path(path .. "/.")
  if not is_stream then -- a named pipe would take this trial for the output
    local _ <close> = core.open_output(path)
  end
  return check_replaced(path, kind, columns)
end

---Writes a file whole or not at all. For a table, "-" is standard output.
---@param path string
---@param kind lectern.FileKind
---@param content lectern.Content
---@param columns? string[] a table's
function outputs.write(path, kind, content, columns)
  if path == "-" and kind == "table" then
    return files.print(content)
  end
  check_replaced(path, kind, columns)
  files.write(path, content)
  written[path] = true
end

---Notes that the script has read a table.
---@param path string
---@param columns string[]
function outputs.note_input(path, columns)
  local real_path = core.regular_file(path == "-" and "/dev/stdin" or path)
  if real_path then
    inputs[real_path] = lists.positions(columns)
  end
end

return outputs
