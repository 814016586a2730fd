-- The program's flags where they follow a script's name. They take effect before the script starts,
-- and stay in `arg`. Only a script that parses such a flag by itself keeps it from the program.
local lists = require("lectern.base.lists")
local options = require("lectern.shell.options")

local script_flags = {}

local LOADERS = lists.positions { "require", "dofile", "loadfile", "load" }

---What the text of a script shows of it.
---@class lectern.ScriptText
---@field code string its tokens, without comments
---@field strings string[] its strings in their quotes, without the % of patterns
---@field loads_code boolean whether it may run code other than its own and Lectern's
---@field reads_arguments boolean whether it may

---@param source string
---@return lectern.ScriptText
local function examine(source)
  local script = { strings = {}, loads_code = false, reads_arguments = false }
  local tokens = require("lectern.shell.lexer").tokens(source)
  local words = lists.map(tokens, function(token) return token.text end)
  for i, word in ipairs(words) do
    if tokens[i].kind == "string" then
      table.insert(script.strings, (word:gsub("%%", "")))
    elseif word == "arg" or word == "..." or word == "options" then
      script.reads_arguments = true
    elseif LOADERS[word] and words[i - 1] ~= "." then
      local argument = words[i + 1] == "(" and words[i + 2] or words[i + 1] or ""
      if not argument:find("^.lectern.$") then
        script.loads_code = true
        script.reads_arguments = true
      end
    end
  end
  script.code = table.concat(words, " ")
  return script
end

---Whether a script spells out a flag, or else takes all flags by their dashes and uses that name.
---@param script lectern.ScriptText
---@param flag string
---@return boolean
local function parses(script, flag)
  if not script.reads_arguments then
    return false
  end
  local name = flag:sub(3) .. "%f[^%w_-]"
  local uses_name = script.code:find("%f[%w_]" .. name) ~= nil
  for _, literal in ipairs(script.strings) do
    local is_dashes = literal:find("^.%^?%-%-[\"'(?]")
    if literal:find("%-%-" .. name) or (is_dashes and uses_name) then
      return true
    end
  end
  return false
end

---The words that look like flags, each with what would be its value.
---@param words string[]
---@return { flag: string, value: string? }[]
local function flags_among(words)
  local found = {}
  local at = 1
  while words[at] and words[at] ~= "--" do
    local flag, value = words[at]:match("^(%-%-%a[^=]*)=(.*)$")
    if not flag then
      flag, value = words[at]:match("^%-%-%a.*"), words[at + 1]
      if flag == "--sbatch" then -- its value looks like a flag too
        at = at + 1
      end
    end
    if flag then
      found[#found + 1] = { flag = flag, value = value }
    end
    at = at + 1
  end
  return found
end

---Applies the program's flags among a script's arguments.
---@param source string
---@param words string[] its arguments, with its name at 0
---@param alone boolean whether the script is all the code that will run
---@return string? complaint of a flag that is wrong, or that nothing would read
function script_flags.apply(source, words, alone)
  -- lectern.options treats the program's flags as the program does, and refuses unknown ones.
  local script = not source:find("%.options%s*[{(]") and examine(source)
  local is_shared = lists.positions(options.shared_flags())
  for _, found in ipairs(flags_among(words)) do
    local flag = found.flag
    if is_shared[flag] and not (script and parses(script, flag)) then
      if not found.value then
        return flag .. " needs a value"
      end
      local complaint = options.set_shared(flag, found.value, "after")
      if complaint then
        return complaint
      end
    elseif script and alone and not script.reads_arguments then
      return ("%s never reads its arguments, so it cannot take %s"):format(words[0], flag)
    end
  end
  return nil
end

---False if a script is sure to have no use for --shard or --slurm.
---@param source string
---@param flag string
---@return boolean
function script_flags.may_divide(source, flag)
  local script = examine(source)
  return script.loads_code
    or script.code:find("sweep") ~= nil
    or script.code:find("[\"']" .. flag:sub(3)) ~= nil
end

return script_flags
