-- The prompt.
local Scope = require("lectern.shell.repl.scope")
local core = require("lectern.core")
local history = require("lectern.shell.repl.history")
local host = require("lectern.host")
local lexer = require("lectern.shell.lexer")
local pretty = require("lectern.base.inspect")
local statements = require("lectern.shell.repl.statements")
local terminal = require("lectern.base.terminal")
local traceback = require("lectern.base.traceback")

local repl = {}

local CHUNK_NAME = "=stdin"
local scope, typed = Scope.new(), {}
local last_target ---@type string? what a line that starts with a method call carries on
traceback.typed[CHUNK_NAME] = typed

---@param ... any
local function show(...)
  local paint, width, shown = terminal.painter(terminal.OUTPUT), core.terminal_size(terminal.OUTPUT), {}
  for i = 1, select("#", ...) do
    local value = select(i, ...)
    local figures = package.loaded["lectern.plot"]
    if figures and getmetatable(value) == figures.class then
      value:show()
    else
      shown[#shown + 1] = pretty(value, paint, width)
    end
  end
  if shown[1] then
    print(table.concat(shown, table.concat(shown):find("\n") and "\n" or "\t"))
  end
end

---@param quiet boolean
---@param ... any
local function take_values(quiet, ...)
  if select("#", ...) > 0 then
    rawset(_G, "_", (...))
    if not quiet then
      show(...)
    end
  end
end

---@param statement lectern.Statement
---@param first_line integer of the input that it is part of
---@param quiet boolean whether to keep its value to itself
local function execute(statement, first_line, quiet)
  local source = ("\n"):rep(first_line + statement.line - 2)
    .. (statement.expression and "return " or "")
    .. statement.source
  local chunk, problem = scope:load(source, CHUNK_NAME)
  if not chunk then
    error(problem, 0)
  end
  last_target = statement.expression and "_" or statements.target(statement.source)
  take_values(quiet or statement.source:find(";%s*$") ~= nil, chunk())
end

---Spells out the prompt's own shorthands: `?name`, and a method call on a line of its own.
---@param input string
---@return string
local function expand(input)
  local topic = input:match("^%s*%?%s*(.-)%s*$") or input:match("^%s*([%a_][%w_.:]*)%?%s*$")
  if topic then
    local is_variable = scope:lookup(topic:match("^[%w_]*")) or rawget(_G, topic:match("^[%w_]*")) ~= nil
    return ("lectern.help(%s)"):format(
      topic == "" and "" or is_variable and topic:gsub(":", ".") or ("%q"):format(topic)
    )
  elseif last_target and input:find("^%s*:[%a_]") then
    return (last_target == "_" and "_" or ("%s = %s"):format(last_target, last_target)) .. input
  end
  return input
end

---Reads lines until they make whole statements.
---@param read fun(so_far: string?): string|false|nil
---@return lectern.Statement[]? statements nil at the end of the input
---@return string input
local function read_statements(read)
  local input
  while true do
    local line = read(input)
    if line == false then
      return {}, ""
    elseif not line then -- what is unfinished fails as the statement it is
      return input and { { source = input, line = 1, expression = false } }, input
    end
    input = (input and input .. "\n" or "") .. line:gsub("\r\n?", "\n"):gsub("\n$", "")
    local found = statements.split(expand(input))
    if found then
      return found, input
    end
  end
end

---@param so_far string?
---@return string|false|nil
local function read_edited(so_far)
  local paint = terminal.painter(terminal.OUTPUT)
  local prompt = paint("bold", so_far and "    ...> " or "lectern> "):gsub("\27%[%d+m", "\1%0\2")
  local line = host.read_line(
    prompt,
    function(before, word)
      return require("lectern.shell.repl.complete")((so_far and so_far .. "\n" or "") .. before, word, scope)
    end
  )
  if not line then
    io.stdout:write(line == false and "^C\n" or "\n")
  end
  return line
end

---@return string?
local function read_piped()
  local line = io.stdin:read("l")
  return line and line:gsub("^\u{FEFF}", "")
end

---Reads and runs one input.
---@param interactive boolean
---@return boolean more
local function step(interactive)
  local found, input = read_statements(interactive and read_edited or read_piped)
  if not found then
    return false
  end
  local first_line = #typed + 1
  for line in (input .. "\n"):gmatch("(.-)\n") do
    typed[#typed + 1] = line
  end
  if interactive then
    history.add(input)
  end
  local only = #lexer.tokens(input) == 1 and input:match("^%s*(%a+)%s*$")
  if (only == "exit" or only == "quit") and not scope:lookup(only) and rawget(_G, only) == nil then
    return false
  end
  for i, statement in ipairs(found) do
    execute(statement, first_line, i < #found)
  end
  return true
end

---Runs a script so that its top-level locals are there at the prompt, even if it fails.
---@param source string
---@param chunk_name string
function repl.run_script(source, chunk_name)
  local chunk, problem = scope:load(source, chunk_name)
  if not chunk then
    error(problem, 0)
  end
  local handler = traceback.handler(repl.run_script)
  local succeeded, report = xpcall(chunk, function(raised)
    scope:rescue(chunk)
    return handler(raised)
  end, table.unpack(arg))
  if not succeeded then
    error(report, 0)
  end
end

---@return boolean clean whether piped input ran to its end without an error
function repl.run()
  local interactive = core.terminal_size(terminal.INPUT) ~= nil
  if interactive then
    host.start_editing()
    history.load()
    print(("Lectern %s, %s kernel. help() shows the way; Ctrl-D leaves."):format(core.version, core.kernel))
  end
  local handler, paint = traceback.handler(step), terminal.painter(terminal.ERRORS)
  while true do
    local succeeded, result = xpcall(step, handler, interactive)
    host.take_interrupt()
    io.stdout:flush()
    if not succeeded then
      last_target = nil
      local report = tostring(result)
      local message, calls = report:match("^(.-)(\ntraceback:.*)$")
      io.stderr:write(paint("red", message or report), calls and paint("faint", calls) or "", "\n")
    end
    if succeeded and not result or not (succeeded or interactive) then
      return succeeded
    end
  end
end

return repl
