-- Cuts what was typed or pasted into statements that can run one at a time.
local lexer = require("lectern.shell.lexer")
local lists = require("lectern.base.lists")

local statements = {}

---@class lectern.Statement
---@field source string
---@field line integer of the input, from 1
---@field expression boolean whether it has a value to show

---Tokens that can only carry on the line before.
local CONTINUING = lists.positions { "and", "or" }

---@param source string
---@return "expression"|"statement"|"incomplete"|"wrong"
local function classify(source)
  local _, as_expression = load("return " .. source)
  local _, as_statement = load(source)
  if not (as_expression and as_statement) then
    return as_expression and "statement" or "expression"
  end
  return (as_expression:find("<eof>$") or as_statement:find("<eof>$")) and "incomplete" or "wrong"
end

---@param source string
---@param line integer
---@return lectern.Statement?
local function finished(source, line)
  local kind = classify(source)
  return (kind == "expression" or kind == "statement")
      and { source = source, line = line, expression = kind == "expression" }
    or nil
end

---Splits at the semicolons and line ends that lie outside all blocks and brackets.
---@param input string
---@return lectern.Statement[]? statements nil if more input is needed
function statements.split(input)
  local found, tokens = {}, lexer.tokens(input)
  local start = tokens[1]
  for i, token in ipairs(tokens) do
    local previous = tokens[i - 1]
    local starts_anew = previous and token.depth == 0 and previous.depth == 0
    if starts_anew and previous.text ~= ";" then
      local word = (token.kind == "name" or token.kind == "keyword" or token.kind == "number")
        and not CONTINUING[token.text]
      starts_anew = token.line > previous.line and (word or token.text == "#")
    end
    local statement = starts_anew and finished(input:sub(start.first, token.first - 1), start.line)
    if statement then
      found[#found + 1], start = statement, token
    end
  end
  local rest = input:sub(start and start.first or 1)
  local kind = classify(rest)
  if kind == "incomplete" then
    return nil
  end
  if start then -- what is wrong stays a statement, and fails as one
    local expression = kind == "expression"
      or kind == "wrong" and start.kind ~= "keyword" and not rest:find("[^=~<>]=[^=]")
    found[#found + 1] = { source = rest, line = start.line, expression = expression }
  end
  return found
end

---The variable that a statement has just set to something with methods, as in `x = f {}`.
---@param source string
---@return string?
function statements.target(source)
  local name, value = source:gsub("^local%s+", ""):match("^([%a_][%w_.]*)%s*=([^=].*)$")
  return name and load(value .. "\n:method()") and name or nil
end

return statements
