-- Splits Lua source into tokens. It accepts anything, so that it can read half a line.
local lists = require("lectern.base.lists")

local lexer = {}

lexer.KEYWORDS = {}
for word in
  ([[and break do else elseif end false for function goto if in local nil not or
    repeat return then true until while]]):gmatch("%a+")
do
  table.insert(lexer.KEYWORDS, word)
end

local IS_KEYWORD = lists.positions(lexer.KEYWORDS)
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
  end
  local quote = source:match("^[\"']", at)
  if quote then
    repeat
      at = source:find("[\\" .. quote .. "]", at + (source:sub(at, at) == "\\" and 2 or 1)) or #source + 1
    until source:sub(at, at) ~= "\\"
    return "string", math.min(at, #source), at > #source
  end
  local after = source:match("^[A-Za-z_][A-Za-z0-9_]*()", at)
  if after then
    return IS_KEYWORD[source:sub(at, after - 1)] and "keyword" or "name", after - 1
  end
  after = source:match("^%.?%d[%w.]*()", at)
  if after then
    return "number", after - 1
  end
  return "symbol",
    (source:match("^%.+()", at) or source:match("^[=~<>]=()", at) or source:match("^::()", at) or at + 1) - 1
end

---The tokens, without comments.
---@param source string
---@return lectern.Token[]
function lexer.tokens(source)
  local tokens, line, depth, counted = {}, 1, 0, 1
  local at = source:find("%S")
  while at do
    local kind, last, unfinished = scan(source, at)
    if kind ~= "comment" then
      local text = source:sub(at, last)
      line, counted = line + select(2, source:sub(counted, at - 1):gsub("\n", "")), at
      depth = depth - (CLOSES[text] and 1 or 0)
      tokens[#tokens + 1] =
        { kind = kind, text = text, first = at, line = line, depth = depth, unfinished = unfinished }
      depth = depth + (OPENS[text] and 1 or 0)
    end
    at = source:find("%S", last + 1)
  end
  return tokens
end

return lexer
