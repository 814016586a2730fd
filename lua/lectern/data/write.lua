-- data:write, as CSV or in FANN's format.
local check = require("lectern.core").check
local csv = require("lectern.frame.csv")
local lists = require("lectern.base.lists")
local outputs = require("lectern.base.outputs")

local FANN_EXTENSIONS = lists.positions { "train", "test", "fann" }

---@param data lectern.Dataset
---@param path string
---@param format? "csv"|"fann"
return function(data, path, format)
  local extension = check.string(path, "data:write: the file name"):match("%.(%a+)$")
  if format == nil then
    format = FANN_EXTENSIONS[extension] and "fann" or "csv"
  end
  check.choice(format, "data:write: the format", { "csv", "fann" })
  local names = lists.join(data.input_names, data.target_names)
  local function content(output)
    if format == "csv" then
      csv.write_header(output, names)
      output:write_rows({ { data:inputs(), "," }, { data:targets(), "\n" } }, ",")
    else
      output:write(("%d %d %d\n"):format(#data, #data.input_names, #data.target_names))
      output:write_rows({ { data:inputs(), "\n" }, { data:targets(), "\n" } }, " ")
    end
    output:write("\n")
  end
  outputs.write(path, "table", content, names)
end
