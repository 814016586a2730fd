-- The program's command line. What a plain script does not need is loaded on demand, for a quick start.
local core = require("lectern.core")
local host = require("lectern.host")
local lists = require("lectern.base.lists")
local settings = require("lectern.base.settings")
local terminal = require("lectern.base.terminal")
local traceback = require("lectern.base.traceback")

local STATUS = { success = 0, failure = 1, usage = 2, interrupted = 130 }

---What the flags before the script's name ask for.
---@class lectern.Request
---@field actions function[] one for each -e and -l
---@field interactive boolean whether there is an -i
---@field has_code boolean whether there is an -e
---@field script_at integer the position of the first word that is no flag

---Raises a mistake in the command line, if there is one.
---@param message string?
local function refuse(message)
  if message then
    error { usage = message }
  end
end

---@param flag string
---@param take_value fun(): string
local function apply_shared(flag, take_value)
  local options = require("lectern.shell.options")
  local flags = options.shared_flags()
  if not lists.positions(flags)[flag] then
    local known = lists.join(lists.keys(require("lectern.shell.commands")), flags)
    local hint = core.check.hint(flag, known):gsub(" %(choose.*", "")
    refuse("unknown option " .. flag .. hint)
  end
  refuse(options.set_shared(flag, take_value(), "before"))
end

---Refuses flags that contradict each other. If --shard or --slurm is given, a sweep must take it.
---@param source? string a script that is all the code that will run
local function check_division(source)
  if not (settings.shard or settings.slurm or settings.sbatch) then
    return
  end
  refuse(require("lectern.shell.options").conflict())
  local is_given = lists.positions(arg)
  if is_given["--help"] or is_given["-h"] then
    return
  end
  local flag = settings.shard and "--shard" or "--slurm"
  local complaint = ("%s divides a sweep, and %s runs none"):format(flag, source and arg[0] or "this code")
  if source and not require("lectern.shell.script_flags").may_divide(source, flag) then
    refuse(complaint)
  end
  function host.on_success()
    if settings.divided then
      return STATUS.success
    end
    terminal.note(complaint)
    return STATUS.usage
  end
end

---@param source string what follows -e
local function run_code(source)
  settings.script = source
  local chunk, problem = load(source, "=(command line)")
  if not chunk then
    error(problem, 0)
  end
  chunk()
end

---@param word string what follows -l: MODULE or NAME=MODULE
local function load_module(word)
  local name, module = word:match("^(.-)=(.*)$")
  _G[name or word] = require(module or word)
end

---Splits a flag from a value that is attached to it, as in --seed=1 and -lmodule.
---@param word string
---@return string flag
---@return string? value
local function split_flag(word)
  local flag, value = word:match("^(%-%-[^=]+)=(.*)$")
  if not flag then
    flag, value = word:match("^(%-[el])(.+)$")
  end
  return flag or word, value
end

---@param words string[]
---@return lectern.Request? request nil if a flag has done all that there is to do
local function read_flags(words)
  local request = { actions = {}, interactive = false, has_code = false }
  local at = 1
  while words[at] and words[at]:find("^%-.") do
    local flag, attached = split_flag(words[at])
    at = at + 1
    local function take_value()
      if attached then
        return attached
      elseif not words[at] then
        refuse(flag .. " needs a value")
      end
      at = at + 1
      return words[at - 1]
    end
    if flag == "--" then
      break
    elseif flag == "-i" then
      request.interactive = true
    elseif flag == "-e" then
      local source = take_value()
      table.insert(request.actions, function() run_code(source) end)
      request.has_code = true
    elseif flag == "-l" then
      local module = take_value()
      table.insert(request.actions, function() load_module(module) end)
    else
      local command = require("lectern.shell.commands")[flag]
      if command then
        command(take_value)
        return nil
      end
      apply_shared(flag, take_value)
    end
  end
  request.script_at = at
  return request
end

---Reads a file, or else the bundled protocol of that name. A task of Slurm reads the copy that was made
---when its job was submitted, as the script itself may have been edited or removed since.
---@param name string
---@return string source
---@return string chunk_name
local function read_script(name)
  if name == "-" then
    settings.from_input = true
    return io.read("a"), "=stdin"
  end
  local files = require("lectern.base.files")
  local path = name
  local source, problem = files.read(name) -- a protocol's output is a folder of its name
  local protocol = not source and require("lectern.shell.protocols").find(name)
  if protocol then
    settings.command = "lectern " .. name
    path = protocol
    source, problem = files.read(path)
  end
  local copy = os.getenv("LECTERN_SCRIPT") or ""
  if copy ~= "" then
    core.unset_variable("LECTERN_SCRIPT") -- it is not for the programs that this one starts
    source, problem = files.read(copy)
    if not source then
      refuse(("cannot read %s, which LECTERN_SCRIPT names: %s"):format(copy, problem))
    end
    traceback.record_input("@" .. path, source --[[@as string]])
  end
  if not source then
    local hint = ""
    if not name:find("[./]") then
      local names = require("lectern.shell.protocols").names()
      hint = core.check.hint(name, names):gsub("choose from", "the protocols are")
    end
    refuse(("cannot run %s: %s%s"):format(name, problem, hint))
  end
  ---@cast source string
  return source, "@" .. path
end

---@param name string
---@param alone boolean whether the script is all the code that will run
---@param prompt? lectern.Prompt the one that will open afterwards
local function run_script(name, alone, prompt)
  local source, chunk_name = read_script(name)
  source = source:gsub("^\u{FEFF}", ""):gsub("^#[^\n]*", "") -- a byte order mark, and a #! line
  settings.script = source
  if lists.filter(arg, function(word) return word:find("^%-%-") end)[1] then
    refuse(require("lectern.shell.script_flags").apply(source, arg, alone))
  end
  check_division(alone and source or nil)
  if prompt then
    return prompt:run_script(source, chunk_name)
  end
  local chunk, problem = load(source, chunk_name, "t")
  if not chunk then
    error(problem, 0)
  end
  chunk(table.unpack(arg))
end

---Calls a function, and reports its error if it has one.
---@param action function
---@return integer status
local function attempt(action)
  local report = traceback.handler(attempt)
  local succeeded, problem = xpcall(action, function(raised)
    host.take_interrupt() -- nothing has caught the error, so what is to be closed may take its time
    if type(raised) == "table" and rawget(raised, "usage") then
      return raised
    end
    return report(raised)
  end)
  host.take_interrupt()
  if succeeded then
    return STATUS.success
  elseif problem == "broken pipe" and host.is_ending() then -- as under `| head`, which needs no message
    return STATUS.failure
  elseif type(problem) == "table" then
    terminal.note(problem.usage .. "\nTry 'lectern --help'.")
    return STATUS.usage
  end
  if settings.command then -- whoever runs a bundled protocol has no use for its line numbers
    problem = problem:gsub("\ntraceback:\n.*", ""):gsub("^[^\n]-%.lua:%d+: ", "")
  end
  terminal.note(problem)
  return problem == "interrupted" and STATUS.interrupted or STATUS.failure
end

---@param lectern lectern the library
---@param words string[] the command line, with the program at 0
---@return integer status
return function(lectern, words)
  _G.lectern = lectern
  _G.help = lectern.help
  local function name_of(value) return require("lectern.shell.help").name_of(lectern, value) end
  traceback.name_functions_with(name_of)

  local prompt ---@type lectern.Prompt?
  local status = attempt(function()
    local request = read_flags(words)
    if not request then
      return
    end
    local script = words[request.script_at]
    if request.interactive or not (script or request.has_code) then
      prompt = require("lectern.shell.repl").new(name_of)
    end
    settings.from_input = prompt ~= nil
    -- As in the stock interpreter, arg[0] is the script, or the program if there is no script.
    _G.arg = table.move(words, 0, #words, script and -request.script_at or 0, {})
    if not script then
      check_division()
    end
    for _, action in ipairs(request.actions) do
      action()
    end
    if script then
      run_script(script, not (prompt or request.actions[1]), prompt)
    end
  end)
  if not prompt or status == STATUS.usage or host.is_ending() then
    return status
  end
  local clean = prompt:run()
  -- Someone at a terminal has seen an error that came before the prompt, and has carried on.
  if clean and (status == STATUS.success or core.terminal_size(terminal.INPUT)) then
    return STATUS.success
  end
  return STATUS.failure
end
