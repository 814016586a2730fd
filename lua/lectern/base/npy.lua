-- Arrays in NumPy's .npy format: a magic string, a version, a header in Python's syntax, and the numbers.
local core = require("lectern.core")
local outputs = require("lectern.base.outputs")
local text = require("lectern.base.text")

local check = core.check
local npy = {}

local MAGIC = "\x93NUMPY"
local ALIGNMENT = 64 -- of the numbers in the file

---How each version of the format writes the length of its header.
local HEADER_LENGTHS = { "<I2", "<I4", "<I4" }

---The types that are read, without their byte order.
local TYPES = { "^f[248]$", "^[iu][1248]$" }

---@param bytes string
---@return boolean
function npy.is_npy(bytes) return bytes:sub(1, #MAGIC) == MAGIC end

---@param array lectern.Array
---@param path string
function npy.save(array, path)
  check.string(path, "array:save: the file name")
  if (path:match("[^/]%.(%a+)$") or "npy"):lower() ~= "npy" then
    check.fail(("array:save writes NumPy's format, so %s should end in .npy"):format(path))
  end
  local rows, columns = array:shape()
  local shape = columns and ("(%d, %d)"):format(rows, columns) or ("(%d,)"):format(rows)
  local header = ("{'descr': '<f8', 'fortran_order': False, 'shape': %s, }"):format(shape)
  local unpadded = #MAGIC + ("BBI2"):packsize() + #header + #"\n"
  header = header .. (" "):rep(-unpadded % ALIGNMENT) .. "\n"
  outputs.write(path, "array", function(output)
    output:write(MAGIC, ("<BBs2"):pack(1, 0, header))
    output:write_doubles(array)
  end)
end

---@param bytes string
---@param name string
---@return string header
---@return integer after
local function header_of(bytes, name)
  local version = bytes:byte(#MAGIC + 1) or 1
  local length_format = HEADER_LENGTHS[version]
  if not length_format then
    check.fail(("%s has version %d of NumPy's format, and Lectern reads 1 to 3"):format(name, version))
  end
  local whole, header, after = pcall(string.unpack, length_format:gsub("I", "s"), bytes, #MAGIC + 3)
  if not whole then
    check.fail(name .. " is cut short in its header")
  end
  return header, after
end

---@param header string
---@param name string
---@return string code such as "<f8"
local function type_of(header, name)
  local code = header:match("['\"]descr['\"]%s*:%s*['\"]([^'\"]*)['\"]")
  for _, pattern in ipairs(TYPES) do
    if code and code:find("^[<>|=]") and code:sub(2):find(pattern) then
      return code
    end
  end
  local found = code and "values of the type " .. text.literal(text.shorten(code, 20)) or "records"
  return check.fail(
    ("%s holds %s, and an array takes floats or integers; convert it with astype(float)"):format(name, found)
  )
end

---@param sizes string as they stand between the brackets
---@param name string
---@return number[] shape
local function shape_of(sizes, name)
  local shape = {}
  for size in sizes:gmatch("%d+") do
    table.insert(shape, tonumber(size))
  end
  if #shape ~= 1 and #shape ~= 2 then
    check.fail(
      ("%s has %s, and an array has one or two; reshape it"):format(name, text.count(#shape, "dimension"))
    )
  elseif shape[1] == 0 or shape[2] == 0 then
    check.fail(name .. " has no numbers in it")
  end
  return shape
end

---@param bytes string
---@param name string the file's
---@param file? file* the whole file, if the bytes are only its start
---@return lectern.Array
function npy.decode(bytes, name, file)
  local header, start = header_of(bytes, name)
  local order = header:match("['\"]fortran_order['\"]%s*:%s*(%a+)")
  local sizes = header:match("['\"]shape['\"]%s*:%s*%(([%d%sL,]*)%)")
  if not sizes or (order ~= "True" and order ~= "False") then
    check.fail(name .. " is damaged: its header gives no shape or no order")
  end
  local code = type_of(header, name)
  local rows, columns = table.unpack(shape_of(sizes, name))
  local count = (rows + 0.0) * (columns or 1)
  local size = file and file:seek("end") or #bytes
  local promised, present = count * tonumber(code:sub(3)), size - start + 1
  if promised ~= present then
    local fault = promised > present and "is cut short" or "holds more than one array"
    check.fail(
      ("%s %s: its header promises %.0f bytes of numbers, and %d follow"):format(
        name,
        fault,
        promised,
        present
      )
    )
  end
  local numbers = core.array_from_bytes(file or bytes, start, count, code, name)
  if not columns then
    return numbers
  elseif order == "True" then
    return core.reshape(numbers, 0, columns, rows):transpose()
  end
  return core.reshape(numbers, 0, rows, columns)
end

return npy
