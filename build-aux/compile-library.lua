-- compile-library.lua FOLDER FILE...: writes a compiled copy of each module, for src/host/compiled.c.
-- The files are named from the top of the sources, as lua/lectern/frame.lua is.
local files = require("lectern.base.files")

local HEADER_BYTES = 32
local NO_NAME = "\x81" -- an empty string, in bytecode

for i = 2, #arg do
  local module = arg[i]:match("^lua/(.*)%.lua$"):gsub("/", ".")
  local source = files.read_input(arg[i])
  local bytecode = string.dump(assert(load(source, "")))
  local copy = source .. bytecode:sub(1, HEADER_BYTES) .. bytecode:sub(HEADER_BYTES + #NO_NAME + 1)
  local path = ("%s/%s"):format(arg[1], module)
  if files.read(path) ~= copy then
    files.write(path, copy)
  end
end
