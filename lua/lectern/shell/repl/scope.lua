-- Keeps top-level locals alive from one chunk to the next. They stay true locals: each chunk gets
-- them as upvalues, joined to the very variables that earlier closures hold.
local lexer = require("lectern.shell.lexer")
local lists = require("lectern.base.lists")

---@class lectern.Scope
---@field private holders table<string, function> for each name, a closure whose one upvalue it is
local Scope = {}
Scope.__index = Scope

---@return lectern.Scope
function Scope.new() return setmetatable({ holders = {} }, Scope) end

---@return string[]
function Scope:names() return lists.keys(self.holders) end

---@param name string
---@return boolean known
---@return any value
function Scope:lookup(name) return self.holders[name] ~= nil, self.holders[name] and self.holders[name]() end

---The locals that a chunk declares at its top level, and the chunk without their attributes:
---a constant would be compiled away, and a variable to be closed would close at once.
---@param source string
---@param tokens lectern.Token[]
---@return string[] names
---@return string source
local function declarations(source, tokens)
  local names = {}
  for i, token in ipairs(tokens) do
    local at = token.text == "local"
      and token.depth == 0
      and i + (tokens[i + 1].text == "function" and 2 or 1)
    while at do
      names[#names + 1], at = tokens[at].text, at + 1
      if tokens[at] and tokens[at].text == "<" then
        local first, last = tokens[at].first, tokens[at + 2].first
        source, at =
          source:sub(1, first - 1) .. source:sub(first, last):gsub("[^\n]", " ") .. source:sub(last + 1),
          at + 3
      end
      at = tokens[at] and tokens[at].text == "," and at + 1
    end
  end
  return names, source
end

---@param name string
---@return string
local function holder_code(name) return ("%s = function() return %s end"):format(name, name) end

---Compiles a chunk within the scope.
---@param source string
---@param chunk_name string
---@return function? chunk
---@return string? problem
function Scope:load(source, chunk_name)
  local plain, problem = load(source, chunk_name, "t")
  if not plain then
    return nil, problem
  end
  local tokens, used, returns = lexer.tokens(source), {}, nil
  for _, token in ipairs(tokens) do
    used[token.text] = self.holders[token.text]
    returns = token.text == "return" and token.depth == 0 and token.first or returns
  end
  local declared, body = declarations(source, tokens)
  local keep = (" ;__keep {%s} "):format(table.concat(lists.map(declared, holder_code), ", "))
  body = returns and body:sub(1, returns - 1) .. keep .. body:sub(returns) or body .. "\n" .. keep
  local upvalues = table.concat(lists.join({ "__keep" }, lists.keys(used)), ", ")
  local maker
  maker, problem = load(("local %s = ... return function(...) %s\nend"):format(upvalues, body), chunk_name)
  if not maker then
    return nil, problem
  end
  local chunk = maker(function(holders) self.holders = lists.merge(self.holders, holders) end)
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
  local level = 2
  while debug.getinfo(level, "f") and debug.getinfo(level, "f").func ~= chunk do
    level = level + 1
  end
  for i = 1, debug.getinfo(level, "f") and 255 or 0 do
    local name, value = debug.getlocal(level, i)
    if name and name:find("^[%a_]") then
      self.holders[name] = function() return value end
    end
  end
end

return Scope
