-- Linear algebra beside the system's NumPy, which has the same LAPACK; Hessians beside JAX; and structured streams.
local lectern = require("lectern")
local timing = require("timing")

local ROUNDS = 7

-- A row with the best milliseconds of ours and of a peer's job, which take turns.
local function beside(name, ours, peer, ...)
  local row = { job = name, lectern = math.huge, peer = peer and math.huge }
  for _ = 1, ROUNDS do
    row.lectern = math.min(row.lectern, 1e3 * timing.seconds(ours, 1))
    row.peer = peer and math.min(row.peer, 1e3 * peer(...))
  end
  row.ratio = peer and row.peer / row.lectern
  return row
end

local function algebra(size)
  local numpy = timing.python("/usr/bin/python3", "in_numpy.py", "numpy")
  local rng, rows = lectern.rng(1), {}
  local a = rng:array(size, size)
  local symmetric, half = a + a:transpose(), rng:array(size, size // 2):dot(rng:array(size // 2, size))
  for _, job in ipairs {
    { "solve", function() a:solve(a[1]) end },
    { "solve_square", function() a:solve(a[1]) end },
    { "solve_half_rank", function() half:solve(a[1]) end },
    { "svd", function() a:svd() end },
    { "eigen", function() symmetric:eigen() end },
    { "dot", function() a:dot(a) end },
  } do
    table.insert(rows, beside(job[1], job[2], numpy, job[1], size))
  end
  timing.show(("Milliseconds on %d × %d, beside NumPy"):format(size, size), rows, { "job", "lectern" })
end

local function hessians()
  local jax, rows = timing.jax(), {}
  for _, case in ipairs { { 1000, 10, 20, 1 }, { 50, 2, 5, 1 }, { 500, 30, 30, 20, 5 } } do
    local layers = { table.unpack(case, 2) }
    local net = lectern.network { layers = layers }
    local data = lectern.teacher({ layers = { layers[1], layers[#layers] } }):sample(case[1])
    local name = ("%s, %d rows"):format(table.concat(layers, "-"), #data)
    table.insert(rows, beside(name, function() net:hessian(data) end, jax, "hessian", table.unpack(case)))
  end
  timing.show(
    "Milliseconds for a Hessian, beside jax.hessian in double precision",
    rows,
    { "job", "lectern" }
  )
end

local function streams(size)
  local rng, rows, peak = lectern.rng(1), {}, timing.peak()
  local factor = rng:array(size, size) / math.sqrt(size)
  for _, case in ipairs {
    { "normal", "normal", 0 },
    { "diagonal", { covariance = factor[1] ^ 2 }, size },
    { "mixture", { mixture = rng:array(10, size) }, size },
    { "covariance", { covariance = factor:dot(factor:transpose()) }, size * size },
    {
      "manifold",
      { manifold = lectern.network { layers = { size // 2, size } } },
      size * size // 2,
      size // 2,
    },
  } do
    local teacher =
      lectern.teacher { layers = { case[4] or size, 4, 1 }, inputs = case[2], precision = "single" }
    local net = lectern.network { layers = { size, 4, 1 }, precision = "single" }
    local trainer = lectern.trainer { network = net, data = teacher, rate = 1e-4 }
    local ns = timing.nanoseconds(function(count) trainer:run { updates = count } end)
    table.insert(rows, {
      inputs = case[1],
      ns = ns,
      extra = ns - (rows[1] or { ns = ns }).ns,
      ["at the peak"] = 1e9 * case[3] / peak,
    })
  end
  local title = "Nanoseconds for an update of %d-4-1 on a stream, and for the structure's multiply-adds"
  timing.show(title:format(size), rows, { "inputs", "ns", "extra" })
end

return function()
  algebra(1000)
  algebra(60)
  hessians()
  streams(20)
  streams(500)
end
