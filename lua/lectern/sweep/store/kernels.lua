-- What a store records of the arithmetic that made each cell, such as "avx2+fma+lapack".
local core = require("lectern.core")
local lists = require("lectern.base.lists")

local kernels = {}

---@param has_lapack? boolean whether the cell may have called LAPACK, which has kernels of its own
---@return string
function kernels.label(has_lapack)
  return core.kernel .. (core.kernel_fuses and "+fma" or "") .. (has_lapack and "+lapack" or "")
end

---Says if some cells would have other last bits, had they all been computed on one processor.
---@param cells { kernel: string }[]
---@return string? note
function kernels.note(cells)
  local names, has_lapack, all_fuse = {}, false, true
  for label in pairs(lists.positions(lists.map(cells, function(cell) return tostring(cell.kernel) end))) do
    local name, count = label:gsub("%+lapack$", "")
    names[name] = true
    has_lapack = has_lapack or count > 0
    all_fuse = all_fuse and name:find("%+fma$") ~= nil
  end
  names = lists.keys(names)
  if not names[2] or (all_fuse and not has_lapack) then
    return nil
  end
  local message = "its cells come from the kernels %s, whose last bits differ%s"
  return message:format(table.concat(names, " and "), all_fuse and " where they call LAPACK" or "")
end

return kernels
