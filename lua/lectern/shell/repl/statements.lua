-- Cuts what was typed or pasted into statements that can run one at a time.
local lexer = require("lectern.shell.lexer")

local statements = {}

---@class lectern.Statement
---@field source string
---@field line integer of the input, from 1
---@field expression boolean whether it has a value to show

---@param source string
---@return "expression"|"statement"|"incomplete"|"wrong"
local function classify(source)
  local _, expression_error = load("return " .. source)
  if not expression_error then
    return "expression"
  end
  local _, statement_error = load(source)
  if not statement_error then
    return "statement"
  elseif expression_error:find("<eof>$") or statement_error:find("<eof>$") then
    return "incomplete"
  end
  return "wrong"
end

---Whether a token may start a statement. Outside all blocks and brackets, one may start after a
---semicolon, or on a new line unless that carries on the line before, as `.. "b"` and `or c` do.
---@param token lectern.Token
---@param previous? lectern.Token
---@return boolean
local function may_start(token, previous)
  if not previous or token.depth ~= 0 or previous.depth ~= 0 then
    return false
  elseif previous.text == ";" then
    return true
  elseif token.line == previous.line then
    return false
  elseif token.kind == "keyword" then
    return token.text ~= "and" and token.text ~= "or"
  end
  return token.kind == "name" or token.kind == "number" or token.text == "#"
end

---Splits at the semicolons and line ends that lie outside all blocks and brackets.
---@param input string
---@return lectern.Statement[]? statements nil if more input is needed
function statements.split(input)
  local tokens = lexer.tokens(input)
  local start = tokens[1]
  local found = {}
  for i, token in ipairs(tokens) do
    if may_start(token, tokens[i - 1]) then
      local source = input:sub(start.first, token.first - 1)
      local kind = classify(source)
      if kind == "expression" or kind == "statement" then
        found[#found + 1] = { source = source, line = start.line, expression = kind == "expression" }
        start = token
      end
    end
  end
  local rest = input:sub(start and start.first or 1)
  local kind = classify(rest)
  if kind == "incomplete" then
    return nil
  elseif not start then
    return found
  end
  local expression = kind == "expression"
  if kind == "wrong" then -- guess which was meant, so that running it gives the more useful error
    local assigns = rest:find("[^=~<>]=[^=]")
    expression = start.kind ~= "keyword" and not assigns
  end
  found[#found + 1] = { source = rest, line = start.line, expression = expression }
  return found
end

---The variable that a statement has just set to something with methods, as in `x = f {}`.
---@param source string
---@return string?
function statements.target(source)
  local name, value = source:gsub("^local%s+", ""):match("^([%a_][%w_.]*)%s*=([^=].*)$")
  if name and load(value .. "\n:method()") then
    return name
  end
  return nil
end

return statements
