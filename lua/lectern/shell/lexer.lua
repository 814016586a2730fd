-- Splits Lua source into tokens. It accepts anything, so that it can read half a line.
local lists = require("lectern.base.lists")
local text = require("lectern.base.text")

local lexer = {}

local OPENS = lists.positions { "function", "do", "if", "repeat", "(", "[", "{" }
local CLOSES = lists.positions { "end", "until", ")", "]", "}" }

---@class lectern.Token
---@field kind "name"|"keyword"|"number"|"string"|"symbol"
---@field text string
---@field first integer its position in the source
---@field line integer
---@field depth integer blocks and brackets around it
---@field unfinished? boolean a string that is not closed

---Where the long bracket that opens at `at` closes, if one opens there.
---@param source string
---@param at integer
---@return integer? last
---@return boolean? unfinished
local function long_bracket(source, at)
  local level = source:match("^%[(=*)%[", at)
  if not level then
    return nil
  end
  local _, last = source:find("]" .. level .. "]", at, true)
  return last or #source, not last
end

---Where the string that opens with a quote at `at` closes.
---@param source string
---@param at integer
---@return integer last
---@return boolean unfinished
local function quoted_string(source, at)
  local quote_or_backslash = "[\\" .. source:sub(at, at) .. "]"
  local found = source:find(quote_or_backslash, at + 1)
  while found and source:sub(found, found) == "\\" do
    found = source:find(quote_or_backslash, found + 2)
  end
  return found or #source, not found
end

---Reads the token or comment that starts at `at`.
---@param source string
---@param at integer
---@return string kind
---@return integer last
---@return boolean? unfinished
local function scan(source, at)
  if source:find("^%-%-", at) then
    return "comment", long_bracket(source, at + 2) or source:match("^[^\n]*()", at) - 1
  end
  local last, unfinished = long_bracket(source, at)
  if last then
    return "string", last, unfinished
  elseif source:find("^[\"']", at) then
    return "string", quoted_string(source, at)
  end
  local after = source:match("^[A-Za-z_][A-Za-z0-9_]*()", at)
  if after then
    return text.KEYWORDS[source:sub(at, after - 1)] and "keyword" or "name", after - 1
  end
  after = source:match("^%.?%d[%w.]*()", at)
  if after then
    return "number", after - 1
  end
  after = source:match("^%.+()", at) or source:match("^[=~<>]=()", at) or source:match("^::()", at)
  return "symbol", after and after - 1 or at
end

---The tokens, without comments.
---@param source string
---@return lectern.Token[]
function lexer.tokens(source)
  local tokens = {}
  local depth = 0
  local line = 1
  local previous_first = 1
  local at = source:find("%S")
  while at do
    local kind, last, unfinished = scan(source, at)
    if kind ~= "comment" then
      local _, line_ends = source:sub(previous_first, at - 1):gsub("\n", "")
      line = line + line_ends
      previous_first = at
      local word = source:sub(at, last)
      if CLOSES[word] then
        depth = depth - 1
      end
      tokens[#tokens + 1] =
        { kind = kind, text = word, first = at, line = line, depth = depth, unfinished = unfinished }
      if OPENS[word] then
        depth = depth + 1
      end
    end
    at = source:find("%S", last + 1)
  end
  return tokens
end

return lexer
