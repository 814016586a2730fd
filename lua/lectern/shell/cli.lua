-- The program's command line.
local lectern = require("lectern")

local core = require("lectern.core")
local lists = require("lectern.base.lists")
local settings = require("lectern.base.settings")
local terminal = require("lectern.base.terminal")
local traceback = require("lectern.base.traceback")

local USAGE = [[
Usage: lectern [OPTIONS] [SCRIPT | PROTOCOL | -] [ARGUMENTS]

A workbench for experiments on how small neural networks generalise and overfit.
With no script it opens a prompt; type help() there.

  -e CODE          run a line of Lua
  -l [NAME=]MODULE load a module into a global
  -i               open the prompt afterwards
  -                read the script from standard input
  --seed N         the seed of all random streams (default: 0)
  --workers N      processes for a sweep (default: one for each core)
  --shard I/N      compute one share of a sweep into a file of its own
  --slurm N        compute sweeps on Slurm, as N tasks
  --sbatch OPTIONS pass these on to sbatch
  --list           name the bundled protocols; each takes --help
  --copy PROTOCOL  write a protocol's script here, to edit
  --reference      print the reference manual
  -v, --version    print the version and the kernel in use
  -h, --help       print this
]]

local STATUS = { success = 0, failure = 1, usage = 2, interrupted = 130 }

---@param message string
local function refuse(message) error { usage = message } end

---@param source string
---@param name string
local function run_code(source, name)
  local chunk, problem = load(source, name)
  if not chunk then
    error(problem, 0)
  end
  chunk()
end

---@return lectern.Option[]
local function shared_options() return require("lectern.shell.options").SHARED end

---Flags that do their job and end the program.
---@type table<string, fun(take_value: fun(): string)>
local COMMANDS = {
  ["--help"] = function()
    io.write(USAGE, "\nProtocols:\n", (require("lectern.shell.protocols").listing():gsub("[^\n]+", "  %0")))
  end,
  ["--version"] = function()
    print(("lectern %s (%s, %s kernel)"):format(lectern.version, _VERSION, lectern.kernel))
  end,
  ["--list"] = function() io.write(require("lectern.shell.protocols").listing()) end,
  ["--copy"] = function(take_value)
    local copy = require("lectern.shell.protocols").copy(take_value())
    print(("Wrote %s. Run it with: lectern %s"):format(copy, copy))
  end,
  ["--reference"] = function() io.write(require("lectern.shell.help").reference()) end,
}
COMMANDS["-h"], COMMANDS["-v"] = COMMANDS["--help"], COMMANDS["--version"]

---@param flag string
---@param take_value fun(): string
local function apply_shared(flag, take_value)
  local options, known = require("lectern.shell.options"), lists.keys(COMMANDS)
  for _, option in ipairs(shared_options()) do
    known[#known + 1] = "--" .. option[1]
    if flag == known[#known] then
      local value, complaint = options.convert(option, take_value())
      return value == nil and refuse(complaint --[[@as string]]) or options.apply_shared(option[1], value)
    end
  end
  refuse(("unknown option %s%s"):format(flag, core.check.hint(flag, known):gsub(" %(choose.*", "")))
end

---@param flag string
---@param value string
---@return function
local function action_for(flag, value)
  return function()
    if flag == "-e" then
      settings.script = value
      return run_code(value, "=(command line)")
    end
    local name, module = value:match("^(.-)=(.*)$")
    _G[name or value] = require(module or value)
  end
end

---Reads the flags before the script's name.
---@param words string[]
---@return { actions: function[], interactive: boolean, has_code: boolean, prompt: boolean, script: integer }? nil if all is done
local function read_flags(words)
  local request, at = { actions = {} }, 1
  while words[at] and words[at]:find("^%-.") do
    local flag, attached = words[at]:match("^(%-%-[^=]+)=(.*)$")
    if not flag then
      flag, attached = words[at]:match("^(%-[el])(.+)$")
    end
    flag, at = flag or words[at], at + 1
    local function take_value()
      at = at + (attached and 0 or 1)
      return attached or words[at - 1] or refuse(flag .. " needs a value")
    end
    if flag == "--" then
      break
    elseif COMMANDS[flag] then
      return COMMANDS[flag](take_value)
    elseif flag == "-i" then
      request.interactive = true
    elseif flag == "-e" or flag == "-l" then
      table.insert(request.actions, action_for(flag, take_value()))
      request.has_code = request.has_code or flag == "-e"
    else
      apply_shared(flag, take_value)
    end
  end
  request.script = at
  return request
end

---Warns of a flag that was put after a script which will never look at it.
---@param source string
local function warn_of_ignored_flags(source)
  local flags = lists.map(shared_options(), function(option) return "--" .. option[1] end)
  local ours = lists.positions(lists.join(flags, { "--help", "--out" }))
  ---@type string?
  local ignored = lists.filter(arg, function(word) return ours[word:match("^[^=]*")] end)[1]
  for _, token in ipairs(ignored and require("lectern.shell.lexer").tokens(source) or {}) do
    ignored = token.text ~= "arg" and token.text ~= "..." and token.text ~= "options" and ignored or nil
  end
  if ignored then
    local advice = "put the flag before the script's name, or call lectern.options"
    terminal.warn(("%s never reads its arguments, so %s has no effect; %s"):format(arg[0], ignored, advice))
  end
end

---Reads a file, or else the bundled protocol of that name.
---@param name string
---@return string source
---@return string chunk_name
local function read_script(name)
  if name == "-" then
    settings.from_input = true
    return io.read("a"), "=stdin"
  end
  local file <close>, problem = io.open(name)
  local source = file and file:read("a") -- nil for a folder, such as a protocol's own output
  if source then
    return source, "@" .. name
  end
  local protocols = require("lectern.shell.protocols")
  local path = protocols.find(name)
  if not path then
    local hint = core.check.hint(name, protocols.names()):gsub("choose from", "the protocols are")
    refuse(
      ("cannot run %s%s"):format(problem or name .. ": Is a directory", name:find("[./]") and "" or hint)
    )
  end
  settings.command = "lectern " .. name
  return read_script(path --[[@as string]])
end

---@param name string
---@param interactive boolean
local function run_script(name, interactive)
  local source, chunk_name = read_script(name)
  source = source:gsub("^\u{FEFF}", ""):gsub("^#[^\n]*", "")
  settings.script = source
  if arg[1] then
    warn_of_ignored_flags(source)
  end
  if interactive then
    return require("lectern.shell.repl").run_script(source, chunk_name)
  end
  local chunk, problem = load(source, chunk_name, "t")
  if not chunk then
    error(problem, 0)
  end
  chunk(table.unpack(arg))
end

---@param action function
---@return integer status
local function attempt(action)
  local handler = traceback.handler(attempt)
  local succeeded, problem = xpcall(
    action,
    function(raised) return type(raised) == "table" and rawget(raised, "usage") and raised or handler(raised) end
  )
  require("lectern.host").take_interrupt()
  if succeeded then
    return STATUS.success
  elseif type(problem) == "table" then
    terminal.note(problem.usage .. "\nTry 'lectern --help'.")
    return STATUS.usage
  end
  if settings.command then -- the lines of a bundled protocol are no concern of its user's
    problem = problem:gsub("\ntraceback:\n.*", ""):gsub("^[^\n]-%.lua:%d+: ", "")
  end
  terminal.note(problem)

  return problem == "interrupted" and STATUS.interrupted or STATUS.failure
end

---@param words string[] the command line, with the program at 0
---@return integer status
return function(words)
  _G.lectern, _G.help = lectern, lectern.help
  local request
  local status = attempt(function()
    request = read_flags(words)
    if not request then
      return
    end
    local script = words[request.script]
    request.prompt = request.interactive or not (script or request.has_code)
    settings.from_input = request.prompt
    _G.arg = table.move(words, 0, #words, script and -request.script or 0, {})
    for _, action in ipairs(request.actions) do
      action()
    end
    if script then
      run_script(script, request.interactive)
    end
  end)
  if request and request.prompt and status ~= STATUS.usage then
    local clean = require("lectern.shell.repl").run()
    return clean and (status == STATUS.success or core.terminal_size(terminal.INPUT)) and STATUS.success
      or STATUS.failure
  end
  return status
end
