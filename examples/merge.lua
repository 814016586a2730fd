-- Merges the shards of a sweep into its store, and names what is missing
local lectern = require("lectern")

local options = lectern.options {
  description = "Checks that shard files belong together, and copies their cells into a store.",
  { "store", nil, "the sweep's store", positional = true },
  { "shards", nil, "the shard files (default: those beside the store)", positional = true, list = true },
}

local cells = lectern.merge(options.store, options.shards[1] and options.shards)
print(("All shards are in %s: %d %s."):format(options.store, cells, cells == 1 and "cell" or "cells"))
