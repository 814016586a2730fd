-- The sweep in the released store and shard: every kind of value, and every way for a cell to end.
local lectern = require("lectern")

return lectern.sweep {
  grid = { kind = { "plain", "rows", "diverged", "failed" }, x = { 1, 0.1 } },
  store = arg[1],
  on_error = "record",
  run = function(cell)
    local net = lectern.network { layers = { 2, 2, 1 }, precision = cell.x == 1 and "single" or "double" }
    if cell.kind == "failed" then
      error("it went wrong", 0)
    elseif cell.kind == "rows" then
      return { { step = 1, gap = true }, { step = math.maxinteger } }
    elseif cell.kind == "diverged" then
      local data = lectern.dataset { inputs = { { 1, 2 } }, targets = { 3 } }
      local history = lectern
        .trainer({ network = net, data = data, rate = 1e9 })
        :run { epochs = 99, every = 99, watch = { train = data } }
      return { error = history[#history].train }
    end
    return { error = cell.x / 3, text = 'ρ, "quoted"\nand a line', huge = -math.huge, no = false, net = net }
  end,
}
