-- solve, svd and eigen, each by its residual.
local helper = require("helper")
local lectern = require("lectern")

local array, refuses = lectern.array, helper.refuses

local function small(difference, size) assert.near(0, difference:norm(), 1e-11 * (size or 1)) end

local function identity(size)
  local rows = {}
  for i = 1, size do
    rows[i] = {}
    for j = 1, size do
      rows[i][j] = i == j and 1 or 0
    end
  end
  return array(rows)
end

local function assert_falling(values)
  for i = 2, #values do
    assert.is_true(values[i] <= values[i - 1])
  end
end

-- Tall, square and wide matrices, of full rank and less.
local function each_matrix(check)
  local rng = lectern.rng(1)
  for _ = 1, 150 do
    local rows = rng:integer(1, 40)
    local columns = rng:uniform() < 0.3 and rows or rng:integer(1, 40)
    local most = math.min(rows, columns)
    local rank = rng:uniform() < 0.5 and most or rng:integer(1, most)
    local a = rank == most and rng:array(rows, columns) or rng:array(rows, rank):dot(rng:array(rank, columns))
    check(a, rank, rng)
  end
end

describe("array:svd", function()
  it("gives orthonormal factors of the matrix, and as many values above zero as it has rank", function()
    each_matrix(function(a, rank)
      local U, values, V = a:svd()
      small((U * values):dot(V:transpose()) - a, a:norm())
      small(U:transpose():dot(U) - identity(#values))
      small(V:transpose():dot(V) - identity(#values))
      small(a:svd { vectors = false } - values, a:norm())
      assert_falling(values)
      assert.is_true(values[rank] > 1e-6 and (values[rank + 1] or 0) < 1e-12)
    end)
  end)

  it("has the textbook's values, and signs that do not depend on LAPACK", function()
    local _, values, V = array({ { 3, 0 }, { 4, 5 } }):svd()
    small(values - array { 45, 5 } ^ 0.5)
    small(V - array { { 1, 1 }, { 1, -1 } } / math.sqrt(2))
    small(select(2, array({ 3, -4 }):svd()) - { 5 })
  end)
end)

describe("array:eigen", function()
  it("gives orthonormal vectors that the matrix only stretches", function()
    each_matrix(function(a, _, rng)
      local symmetric = (a * rng:array(1, select(2, a:shape()))):dot(a:transpose()) -- of both signs
      local values, vectors = symmetric:eigen()
      small(symmetric:dot(vectors) - vectors * values, symmetric:norm())
      small(vectors:transpose():dot(vectors) - identity(#values))
      small(symmetric:eigen { vectors = false } - values, symmetric:norm())
      assert_falling(values)
    end)
  end)

  it("refuses a matrix that is not symmetric, square or finite", function()
    local a = array { { 1, 2 }, { 3, 4 } }
    refuses("must be symmetric, and has 2 at [1][2] but 3 at [2][1]", a.eigen, a)
    refuses("must be square, and is 1 × 2", a.eigen, array { { 1, 2 } })
    refuses("must be finite, and is not in row 2, column 2", a.eigen, array { { 1, 0 }, { 0, 0 / 0 } })
  end)
end)

describe("array:solve", function()
  it("gives a least-squares solution with no part that the matrix ignores", function()
    each_matrix(function(a, rank, rng)
      local b = rng:array(#a, 3)
      local x = a:solve(b)
      local size = a:norm() ^ 2 * (1 + x:norm())
      small(a:transpose():dot(a:dot(x) - b), size)
      local directions = select(3, a:svd()):transpose():totable()
      local seen = array { table.unpack(directions, 1, rank) }
      small(seen:transpose():dot(seen:dot(x)) - x, size)
      small(a:solve(b:transpose()[2]) - x:transpose()[2], size)
    end)
  end)

  it("satisfies the normal equations with a ridge", function()
    each_matrix(function(a, _, rng)
      local b, ridge = rng:array(#a, 2), 10 ^ rng:uniform(-8, 4)
      local x = a:solve(b, { ridge = ridge })
      small(a:transpose():dot(a:dot(x) - b) + ridge * x, (ridge + a:norm() ^ 2) * (1 + x:norm()))
    end)
  end)

  it("drops the directions under the cutoff, and no others", function()
    local a = array { { 1, 0 }, { 0, 1e-5 } }
    small(a:solve { 1, 1 } - { 1, 1e5 }, 1e5)
    small(a:solve({ 1, 1 }, { cutoff = 1e-4 }) - { 1, 0 })
    small((a * 0):solve { 1, 1 })
  end)

  it("refuses a right side that does not fit", function()
    local a = array { { 1, 2 }, { 3, 4 } }
    refuses("the matrix has 2 rows, and b has 3", a.solve, a, { 1, 2, 3 })
    refuses("b must be finite", a.solve, a, { 1, math.huge })
  end)
end)

describe("array:min and array:max", function()
  it("find the extremes, and do not hide a NaN", function()
    local a = array { { 1, 5 }, { 3, -4 } }
    assert.same({ -4, 5, { 1, -4 }, { 5, 3 } }, { a:min(), a:max(), a:min(1):totable(), a:max(2):totable() })
    local spoilt = array { 1, 0 / 0, 2 }
    assert.is_true(spoilt:min() ~= spoilt:min() and spoilt:max() ~= spoilt:max())
  end)
end)

describe("a matrix that takes long", function()
  it("gives its results and its errors as a small one does", function()
    local a = lectern.rng(2):array(700, 640)
    local U, values, V = a:svd()
    small((U * values):dot(V:transpose()) - a, a:norm())
    refuses("must be square", a.eigen, lectern.rng(2):array(1000, 900))
  end)

  it("does not keep Ctrl-C waiting", function()
    local script = "local a = lectern.rng():array(5000, 5000) io.stdout:write('go\\n'):flush() a:svd()"
    local child <close>, id = helper.start { "-e", script }
    helper.eventually(
      function() return (helper.read(("/proc/%s/task/%s/children"):format(id, id)) or "") ~= "" end
    )
    helper.signal(id, "INT")
    helper.contains(table.concat((select(2, child:exchange("")))), "interrupted")
  end)
end)

describe("start-up", function()
  it("does not load LAPACK", function()
    local maps = "io.write(io.open('/proc/self/maps'):read('a'))"
    helper.lacks(helper.output { "-e", maps }, "lapack")
    helper.contains(helper.output { "-e", "lectern.array({ 1 }):svd() " .. maps }, "lapack")
  end)
end)
