-- Tells a row of units from a row of names.
local lists = require("lectern.base.lists")

local units = {}

local PREFIXES = { "", "n", "µ", "μ", "u", "m", "c", "d", "h", "k", "M", "G" }
local PREFIXED = "m g s A K mol N Pa J W Wh V Hz l L bar eV T F Ω ohm rad"
local OTHERS =
  [[- % ° deg degC degF °C °F min h hr day days yr year years in ft mi lb lbs oz psi atm rpm ppm ppb dB mph
  kt t ha kcal cal USD EUR GBP $ € £ count TS RN]]

local KNOWN = {}
for unit in OTHERS:gmatch("%S+") do
  KNOWN[unit] = true
end
for unit in PREFIXED:gmatch("%S+") do
  for _, prefix in ipairs(PREFIXES) do
    KNOWN[prefix .. unit] = true
  end
end

---Whether a field is in brackets, or is made of known units, as kg/m^3 is.
---@param field string
---@return boolean
local function is_unit(field)
  if field:find("^[[(].*[])]$") or KNOWN[field] then
    return true
  end
  local found = false
  for part in field:gsub("²", "2"):gsub("³", "3"):gsub("·", " "):gmatch("[^/* ]+") do
    found = KNOWN[part:gsub("%^?%-?[123]$", "")] or part == "1"
    if not found then
      return false
    end
  end
  return found
end

---@param row lectern.SampleRow
---@return boolean
function units.are_in(row)
  local filled = lists.filter(row.fields, function(field) return field ~= "" end)
  return 2 * #lists.filter(filled, is_unit) > #filled
end

return units
