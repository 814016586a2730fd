-- array:solve, svd and eigen. LAPACK cannot be interrupted, so a long call is made in a process of its own.
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")

local check = core.check
local algebra = {}

---The work for which a call takes a little over a tenth of a second.
local QUICK = { solve = 1.1e9, svd = 5e8, eigen = 1.1e9 }

---@param array lectern.Array
---@return string[] pieces its shape and its numbers
local function pack(array)
  local rows, columns = array:shape()
  return { ("jj"):pack(rows, columns or 0), core.array_bytes(array) }
end

---@param shape string
---@param bytes string
---@return lectern.Array
local function unpack(shape, bytes)
  local rows, columns = ("jj"):unpack(shape)
  local numbers = core.array_from_bytes(bytes, 1, #bytes // 8, "<f8", "array")
  return columns == 0 and numbers or core.reshape(numbers, 0, rows, columns)
end

---@param a lectern.Array
---@param b any the right sides, if there are any
---@return number
local function work_for(a, b)
  local rows, columns = a:shape()
  local sides = public.is(b, core.classes.array) and select(2, b:shape()) or 1
  return rows * (columns or 1) * (math.min(rows, columns or 1) + sides)
end

---@param name "solve"|"svd"|"eigen"
---@param a lectern.Array
---@param ... any the function's other arguments
---@return lectern.Array ...
local function call(name, a, ...)
  if work_for(a, ...) <= QUICK[name] then
    return core[name](a, ...)
  end
  local arguments = table.pack(a, ...)
  local child <close> = core.fork(function(parent)
    local succeeded, answer = pcall(
      function()
        return lists.join(
          table.unpack(lists.map({ core[name](table.unpack(arguments, 1, arguments.n)) }, pack))
        )
      end
    )
    parent:send(succeeded and answer or { answer })
  end, true)
  local answer = child:receive() or check.fail(("array:%s: its process %s"):format(name, child:wait()))
  if #answer == 1 then
    error(answer[1], 0)
  end
  local arrays = {}
  for i = 1, #answer // 2 do
    arrays[i] = unpack(answer[2 * i - 1], answer[2 * i])
  end
  return table.unpack(arrays)
end

---@param options? lectern.SolveOptions
---@param who string
---@return number ridge
---@return number? cutoff
function algebra.solve_options(options, who)
  options = check.options(options or {}, who, { "ridge", "cutoff" })
  local cutoff = options.cutoff and check.number(options.cutoff, who .. ": cutoff", "fraction") or nil
  return check.number(options.ridge or 0, who .. ": ridge", "not negative"), cutoff
end

---@param a lectern.Array
---@param b lectern.Array|number[]|number[][]
---@param ridge number
---@param cutoff? number
---@param who string
---@return lectern.Array
function algebra.least_squares(a, b, ridge, cutoff, who) return call("solve", a, b, ridge, cutoff, who) end

---@param a lectern.Array
---@param b lectern.Array|number[]|number[][]
---@param options? lectern.SolveOptions
---@return lectern.Array
function algebra.solve(a, b, options)
  local ridge, cutoff = algebra.solve_options(options, "array:solve")
  return algebra.least_squares(a, b, ridge, cutoff, "array:solve")
end

for _, name in ipairs { "svd", "eigen" } do
  ---@param a lectern.Array
  ---@param options? lectern.DecomposeOptions
  ---@return lectern.Array ...
  algebra[name] = function(a, options)
    local vectors = check.options(options or {}, "array:" .. name, { "vectors" }).vectors
    return call(name, a, vectors == nil or check.boolean(vectors, ("array:%s: vectors"):format(name)))
  end
end

return algebra
