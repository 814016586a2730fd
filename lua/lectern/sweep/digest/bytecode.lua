-- What a Lua function does, read from its compiled form, where comments, layout and the names of
-- locals are already gone. The format is that of ldump.c in Lua 5.4.
local bytecode = {}

---Stands in a chain for setting a field.
bytecode.ASSIGNMENT = "\0"

local HEADER_BYTES = 32
local GETUPVAL, GETTABUP, GETI, GETFIELD, SETTABUP = 9, 11, 13, 14, 15
local NUMBER_TAGS, STRING_TAGS = { [3] = true, [19] = true }, { [4] = true, [20] = true }

---@alias lectern.Chain (string|integer)[]

---@class lectern.Prototype
---@field code string its instructions and constants and those of the functions in it, without line numbers
---@field uses table<integer, lectern.Chain[]> for each upvalue, from 0, the chains of fields that are read from it

---Those that have been read. A function's code never changes.
---@type table<function, lectern.Prototype>
local prototypes = setmetatable({}, { __mode = "k" })

---@class lectern.DumpReader
---@field dump string
---@field at integer

---@param reader lectern.DumpReader
---@param count integer
---@return string
local function take(reader, count)
  reader.at = reader.at + count
  return reader.dump:sub(reader.at - count, reader.at - 1)
end

---@param reader lectern.DumpReader
---@return integer
local function take_size(reader)
  local size = 0
  repeat
    local byte = take(reader, 1):byte()
    size = size << 7 | byte & 0x7F
  until byte & 0x80 ~= 0
  return size
end

---@param reader lectern.DumpReader
---@return string
local function take_string(reader) return take(reader, math.max(take_size(reader) - 1, 0)) end

---@param instructions string
---@param index integer from 1
---@return integer? operation
---@return integer a
---@return integer b
---@return integer c
local function instruction(instructions, index)
  local word = 4 * index <= #instructions and ("=I4"):unpack(instructions, 4 * index - 3)
  return word and word & 0x7F or nil, (word or 0) >> 7 & 0xFF, (word or 0) >> 16 & 0xFF, (word or 0) >> 24
end

---Notes what is read from each upvalue. `options.rate` is the chain {"rate"}; any other use of the
---value is the empty chain, which stands for all of it.
---@param instructions string
---@param constants table<integer, string>
---@param uses table<integer, lectern.Chain[]>
local function find_uses(instructions, constants, uses)
  for index = 1, #instructions // 4 do
    local operation, register, upvalue, key = instruction(instructions, index)
    if operation == GETUPVAL or operation == GETTABUP then
      local chain = { operation == GETTABUP and constants[key] or nil }
      for later = index + 1, math.huge do
        local next_operation, into, from, field = instruction(instructions, later --[[@as integer]])
        if
          (next_operation ~= GETFIELD and next_operation ~= GETI)
          or into ~= register
          or from ~= register
        then
          break
        end
        table.insert(chain, next_operation == GETI and field or constants[field])
      end
      uses[upvalue] = uses[upvalue] or {}
      table.insert(uses[upvalue], chain)
    elseif operation == SETTABUP then -- only a metatable can make that depend on the table
      uses[register] = uses[register] or {}
      table.insert(uses[register], { bytecode.ASSIGNMENT })
    end
  end
end

---@param reader lectern.DumpReader
---@return lectern.Prototype
---@return string captures how it finds its upvalues in the function around it
local function read_prototype(reader)
  take_string(reader) -- its source, and its first and last lines
  take_size(reader)
  take_size(reader)
  local start = reader.at
  local self, constants = { uses = {} }, {}
  take(reader, 3)
  local instructions = take(reader, 4 * take_size(reader))
  for index = 0, take_size(reader) - 1 do
    local tag = take(reader, 1):byte()
    if STRING_TAGS[tag] then
      constants[index] = take_string(reader)
    elseif NUMBER_TAGS[tag] then
      take(reader, 8)
    end
  end
  local pieces = { reader.dump:sub(start, reader.at - 1) }
  find_uses(instructions, constants, self.uses)
  local captures = take(reader, 3 * take_size(reader))
  for _ = 1, take_size(reader) do
    local inner, its_captures = read_prototype(reader)
    pieces[#pieces + 1] = ("s4s4"):pack(its_captures, inner.code)
    for upvalue = 0, #its_captures // 3 - 1 do
      local is_local, ours = its_captures:byte(3 * upvalue + 1, 3 * upvalue + 2)
      local chains = inner.uses[upvalue]
      if is_local == 0 and chains then
        self.uses[ours] = self.uses[ours] or {}
        table.move(chains, 1, #chains, #self.uses[ours] + 1, self.uses[ours])
      end
    end
  end
  take(reader, 4) -- four empty lists of debug information
  self.code = table.concat(pieces)
  return self, captures
end

---@param lua_function function
---@return lectern.Prototype
function bytecode.read(lua_function)
  if not prototypes[lua_function] then
    prototypes[lua_function] =
      read_prototype { dump = string.dump(lua_function, true), at = HEADER_BYTES + 1 }
  end
  return prototypes[lua_function]
end

return bytecode
