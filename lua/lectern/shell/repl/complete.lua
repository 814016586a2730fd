-- Completions for Tab. It looks into tables only by raw access, so no code of the user's runs.
local core = require("lectern.core")
local help = require("lectern.shell.help")
local lexer = require("lectern.shell.lexer")
local lists = require("lectern.base.lists")

local C_CLASSES =
  lists.positions(lists.map(lists.keys(core.classes), function(name) return core.classes[name] end))

---The tables in which a value's fields are found, nearest first.
---@param value any
---@return table[]
local function field_tables(value)
  local found = { type(value) == "table" and value or nil }
  local meta = debug.getmetatable(value) ---@type table?
  while meta and #found < 10 do
    local index = rawget(meta, "__index")
    index = type(index) == "table" and index or rawget(meta, "methods")
    found[#found + 1] = type(index) == "table" and index or nil
    found[#found + 1] = C_CLASSES[meta] and meta.properties or nil
    meta = type(index) == "table" and debug.getmetatable(index) or nil
  end
  return found
end

---@param value any
---@param key any
---@return any
local function field_of(value, key)
  local meta = debug.getmetatable(value)
  if C_CLASSES[meta] or type(key) == "number" and meta == require("lectern.frame").class then
    return value[key] -- our own code
  end
  for _, fields in ipairs(field_tables(value)) do
    if rawget(fields, key) ~= nil then
      return rawget(fields, key)
    end
  end
  return nil
end

---The value of the chain such as `a.b[1]:c` that ends at a token.
---@param tokens lectern.Token[]
---@param last integer
---@param scope lectern.Scope
---@return any
local function resolve(tokens, last, scope)
  local token, before = tokens[last], tokens[last - 1] and tokens[last - 1].text
  if not token then
    return nil
  elseif token.text == "]" and last > 3 and tokens[last - 2].text == "[" then
    local key = tonumber(before) or before:match("^[\"'](.*).$")
    return key and field_of(resolve(tokens, last - 3, scope), key)
  elseif token.kind ~= "name" then
    return nil
  elseif before == "." or before == ":" then
    return field_of(resolve(tokens, last - 2, scope), token.text)
  end
  local is_local, value = scope:lookup(token.text)
  if is_local then
    return value
  end
  return rawget(_G, token.text)
end

---@param value any
---@param methods boolean whether only functions will do
---@return string[]
local function field_names(value, methods)
  local names, meta = {}, debug.getmetatable(value)
  local ours = meta and rawget(meta, "methods")
  for _, fields in ipairs(field_tables(value)) do
    local callable = not (C_CLASSES[meta] and fields == meta.properties)
    for name, field in next, fields do
      local is_method = callable and type(field) == "function"
      if
        type(name) == "string"
        and not (ours and name:find("^_"))
        and (is_method == methods or not (methods or ours))
      then
        names[#names + 1] = name:match("^[%a_][%w_]*$")
      end
    end
  end
  return names
end

---The options that may come next, if the tokens end where a constructor expects a name.
---@param tokens lectern.Token[]
---@param scope lectern.Scope
---@return lectern.Field[]?
local function open_options(tokens, scope)
  local last, given = tokens[#tokens], {}
  if not last or (last.text ~= "{" and last.text ~= ",") then
    return nil
  end
  local open, depth = #tokens, last.depth + (last.text == "{" and 1 or 0)
  while tokens[open] and tokens[open].depth >= depth do
    given[tokens[open].text] = given[tokens[open].text]
      or tokens[open].depth == depth and (tokens[open + 1] or last).text == "="
    open = open - 1
  end
  local callee = open - (tokens[open - 1] and tokens[open - 1].text == "(" and 2 or 1)
  if callee < 1 or tokens[open].text ~= "{" then
    return nil
  end
  -- After a call, as in `lectern.trainer {...}:run {`, only the method's name is known.
  local name = help.name_of(resolve(tokens, callee, scope))
    or callee > 1 and tokens[callee - 1].text == ":" and tokens[callee].text
  local options = name and help.options_of(name) or nil
  return options and lists.filter(options, function(option) return not given[option.name] end)
end

---The words that an option takes, if the tokens end in `name = "`.
---@param tokens lectern.Token[]
---@param scope lectern.Scope
---@return string[]?
local function choices(tokens, scope)
  local count, words = #tokens, {}
  local options = count > 3
    and tokens[count - 1].text == "="
    and open_options(table.move(tokens, 1, count - 3, 1, {}), scope)
  for _, option in ipairs(options or {}) do
    for word in (option.name == tokens[count - 2].text and option.type or ""):gmatch('"(.-)"') do
      words[#words + 1] = word
    end
  end
  return words[1] and words
end

---@param before string the input up to the word
---@param word string
---@param scope lectern.Scope
---@return string[]? candidates nil inside a string, where file names are wanted
return function(before, word, scope)
  local tokens = lexer.tokens(before)
  local last = tokens[#tokens] or {}
  local function matching(names)
    return lists.filter(
      lists.keys(lists.positions(names)),
      function(name) return name:sub(1, #word) == word end
    )
  end
  if before:find("^%s*%?%s*$") or before:find("help%s*%(?%s*[\"']$") then
    return matching(help.topics())
  elseif last.unfinished then
    local words = choices(tokens, scope)
    return words and matching(words)
  elseif last.text == "." or last.text == ":" then
    return matching(field_names(resolve(tokens, #tokens - 1, scope), last.text == ":"))
  end
  local options =
    matching(lists.map(open_options(tokens, scope) or {}, function(option) return option.name end))
  if options[1] then
    return #options == 1 and { options[1] .. " = " } or options
  end
  return matching(lists.join(scope:names(), field_names(_G, false), lexer.KEYWORDS))
end
