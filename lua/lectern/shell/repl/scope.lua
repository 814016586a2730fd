-- Keeps top-level locals alive from one chunk to the next. They stay true locals: each chunk gets
-- them as upvalues, joined to the very variables that earlier closures hold.
local lexer = require("lectern.shell.lexer")
local lists = require("lectern.base.lists")

local MAX_LOCALS = 255 -- of a Lua function

---@class lectern.Scope
---@field private holders table<string, function> for each name, a closure that has the variable as its one upvalue
local Scope = {}
Scope.__index = Scope

---@return lectern.Scope
function Scope.new() return setmetatable({ holders = {} }, Scope) end

---@return string[]
function Scope:names() return lists.keys(self.holders) end

---@param name string
---@return boolean known
---@return any value
function Scope:lookup(name)
  local holder = self.holders[name]
  if not holder then
    return false, nil
  end
  return true, holder()
end

---Turns a stretch of the source into spaces, so that all else keeps its position and line.
---@param source string
---@param first integer
---@param last integer
---@return string
local function blank_out(source, first, last)
  return source:sub(1, first - 1) .. source:sub(first, last):gsub("[^\n]", " ") .. source:sub(last + 1)
end

---The locals that a chunk declares at its top level, and the chunk without their attributes:
---a constant would be compiled away, and a variable to be closed would close at once.
---@param source string
---@param tokens lectern.Token[]
---@return string[] names
---@return string source
local function declarations(source, tokens)
  local names = {}
  for i, token in ipairs(tokens) do
    if token.text == "local" and token.depth == 0 then
      local at = tokens[i + 1].text == "function" and i + 2 or i + 1
      repeat
        names[#names + 1] = tokens[at].text
        if tokens[at + 1] and tokens[at + 1].text == "<" then
          source = blank_out(source, tokens[at + 1].first, tokens[at + 3].first)
          at = at + 3
        end
        local separator = tokens[at + 1]
        at = at + 2
      until not separator or separator.text ~= ","
    end
  end
  return names, source
end

---@param name string
---@return string
local function holder_code(name) return ("%s = function() return %s end"):format(name, name) end

---Adds a last statement to a chunk, which hands `__keep` a holder for each top-level local.
---@param source string
---@param tokens lectern.Token[]
---@return string
local function keeping_locals(source, tokens)
  local names, body = declarations(source, tokens)
  local keep = (" ;__keep {%s} "):format(table.concat(lists.map(names, holder_code), ", "))
  for _, token in ipairs(tokens) do
    if token.text == "return" and token.depth == 0 then
      return body:sub(1, token.first - 1) .. keep .. body:sub(token.first)
    end
  end
  return body .. "\n" .. keep
end

---Compiles a chunk within the scope.
---@param source string
---@param chunk_name string
---@return function? chunk
---@return string? problem
function Scope:load(source, chunk_name)
  local compiles, syntax_error = load(source, chunk_name, "t")
  if not compiles then
    return nil, syntax_error
  end
  local tokens = lexer.tokens(source)
  local used = {} -- the holders of the variables that the chunk mentions
  for _, token in ipairs(tokens) do
    used[token.text] = self.holders[token.text]
  end

  -- Declare those variables outside the chunk, which makes them its upvalues.
  local upvalues = table.concat(lists.join({ "__keep" }, lists.keys(used)), ", ")
  local code = ("local %s = ... return function(...) %s\nend"):format(
    upvalues,
    keeping_locals(source, tokens)
  )
  local make_chunk, problem = load(code, chunk_name)
  if not make_chunk then
    return nil, problem
  end
  local chunk = make_chunk(function(holders) self.holders = lists.merge(self.holders, holders) end)

  -- Then put the real variables in their place.
  for i = 1, debug.getinfo(chunk, "u").nups do
    local holder = used[debug.getupvalue(chunk, i)]
    if holder then
      debug.upvaluejoin(chunk, i, holder, 1)
    end
  end
  return chunk
end

---Keeps the locals of a chunk that is failing. Call it from the message handler.
---@param chunk function
function Scope:rescue(chunk)
  local level = 1
  repeat
    level = level + 1
    local frame = debug.getinfo(level, "f")
    if not frame then -- the chunk has left the stack by a tail call
      return
    end
  until frame.func == chunk
  for i = 1, MAX_LOCALS do
    local name, value = debug.getlocal(level, i)
    if name and name:find("^[%a_]") then
      self.holders[name] = function() return value end
    end
  end
end

return Scope
