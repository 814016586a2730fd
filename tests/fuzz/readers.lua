-- Returns the function that the harness calls. A refusal is fine; an error from inside the library is
-- a finding, and so is a result that cannot be used.
require("lectern")
require("lectern.fit.model")
local Table = require("lectern.data.read.table")
local encode = require("lectern.data.encode")
local saved = require("lectern.base.saved")

local READERS = {
  table = function(bytes)
    local options = { one_hot = #bytes % 2 == 0 }
    local data = encode.dataset(Table.parse(bytes, "input", options, "read"), options, "read")
    return tostring(data), data:row(#data)
  end,
  model = function(bytes)
    local object = saved.decode(bytes, "input")
    return tostring(object), object:save("/dev/null")
  end,
}

local reader = assert(READERS[os.getenv("LECTERN_FUZZ")], "LECTERN_FUZZ must be table or model")

return function(bytes)
  local succeeded, problem = pcall(reader, bytes)
  for _, sign in ipairs { "lua/lectern", "attempt to", "bad argument" } do
    -- A message may quote the input, where the fuzzer soon learns to put these words.
    assert(succeeded or not problem:find(sign) or bytes:find(sign), problem)
  end
end
