local helper = require("helper")
local lectern = require("lectern")
local lists = require("lectern.base.lists")

local array, refuses = lectern.array, helper.refuses

describe("an array", function()
  local a = array { { 1, 2, 3 }, { 4, 5, 6 } }

  it("has a shape, rows and elements", function()
    assert.same({ 2, 3, 2, 6 }, { #a, #a[1], a[1][2], a[2][3] })
    assert.same({ { 2, 3 }, { 3 } }, { { a:shape() }, { a[1]:shape() } })
    assert.same({ { 1, 4 }, { 2, 5 }, { 3, 6 } }, a:transpose():totable())
    assert.same({}, { a[0], a[3], a[1.5], a[1][4] })
    for _, walk in ipairs { ipairs, pairs } do
      local sum = 0
      for i, value in walk(a[2]) do
        sum = sum + i * value
      end
      assert.equal(32, sum)
    end
  end)

  it("never changes, and keeps its numbers alive for its rows", function()
    local list = { 1, 2 }
    local copy, row = array(list), array({ { 7, 8 } })[1]
    list[1] = 0
    collectgarbage()
    assert.same({ 1, 8 }, { copy[1], row[2] })
    refuses("cannot be changed", function() a[1][1] = 0 end)
  end)

  it("refuses what is no vector or matrix", function()
    refuses("values[2] must have 2 numbers, but has 1", array, { { 1, 2 }, { 3 } })
    refuses('values[2] must be a finite number, not "2"', array, { 1, "2" })
    refuses("values[1][1] must be a finite number, not a table", array, { { { 1 } } })
    refuses("not an empty table", array, {})
    refuses("at most 1000000000 numbers", lectern.rng().array, lectern.rng(), 1e5, 1e5)
  end)

  it("does arithmetic with numbers, rows and its like", function()
    assert.same({ { 0, -1, -2 }, { -3, -4, -5 } }, (1 - a):totable())
    assert.same({ { 1, 1, 1 }, { 4, 2.5, 2 } }, (a / a[1]):totable())
    assert.same({ { 2, 4, 0 }, { 16, 32, 0 } }, ({ 2, 2, 0 } ^ a):totable())
    assert.same({ { 2, 6, 12 }, { 20, 30, 42 } }, (a * a + a):totable())
    assert.is_true(
      -a == a:map(function(x) return -x end) and a ~= a:transpose() and a[1] ~= array { { 1, 2, 3 } }
    )
    refuses("a 2 × 3 matrix does not go with a vector of 2", function() return a + { 1, 2 } end)
    refuses(
      "a 2 × 1 matrix does not go with a vector of 2",
      function() return array { { 1 }, { 2 } } - array { 1, 2 } end
    )
    refuses("what the function returns is missing", a.map, a, function() end)
  end)

  it("sums, averages and measures, as a whole and along each dimension", function()
    assert.same({ 21, 3.5, math.sqrt(91) }, { a:sum(), a:mean(), a:norm() })
    assert.same({ { 5, 7, 9 }, { 2, 5 } }, { a:sum(1):totable(), a:mean(2):totable() })
    for _, size in ipairs { 1e-200, 1e200 } do
      helper.relatively_near(5 * size, array({ 3 * size, 4 * size }):norm(), 1e-15)
    end
    helper.relatively_near(1e4, (lectern.rng(1):array(1e5) * 0 + 0.1):sum(), 1e-14)
  end)

  it("multiplies, transposes and broadcasts as plain loops do", function()
    local rng = lectern.rng(1)
    for _ = 1, 60 do
      local n, k, m = rng:integer(70), rng:integer(40), rng:integer(40)
      local x, y = rng:array(n, k), rng:array(k, m)
      local product, rows, columns = x:dot(y), x:totable(), y:transpose():totable()
      local by_vector, of_vector, shifted = x:dot(columns[1]), x[n]:dot(y), x - columns[1]
      assert.same({ n, m, n, m }, { #product, #product[1], by_vector:shape(), of_vector:shape() })
      for i = 1, n do
        for j = 1, m do
          local sum = 0
          for l = 1, k do
            sum = sum + rows[i][l] * y[l][j]
          end
          assert(math.abs(product[i][j] - sum) < 1e-13 and x[i]:dot(columns[j]) == sum)
          assert(j > 1 or math.abs(by_vector[i] - sum) < 1e-13)
          assert(i < n or of_vector[j] == sum)
        end
        assert(shifted[i][k] == rows[i][k] - y[k][1])
      end
    end
    refuses("a 2 × 3 matrix does not go with a 2 × 3 matrix", a.dot, a, a)
  end)

  it("broadcasts a short row over many rows, on either side", function()
    for _, width in ipairs { 1, 3, 16, 17 } do
      local x, row = lectern.rng(1):array(20001, width), lectern.rng(2):array(1, width)[1]
      local left, right = (row - x):totable(), (x / row):totable()
      for i, values in ipairs(x:totable()) do
        for j, value in ipairs(values) do
          assert(left[i][j] == row[j] - value and right[i][j] == value / row[j])
        end
      end
    end
  end)

  it("prints aligned, and cut short if large", function()
    assert.equal(
      "array of 2 × 2\n   1.5  -200.0\n   NaN     3.0",
      tostring(array { { 1.5, -200 }, { 0 / 0, 3 } })
    )
    assert.equal("array of 9\n1  2  3  4  ...  6  7  8  9", tostring(array(lectern.range(1, 9))))
    helper.contains(tostring(lectern.rng():array(99, 2)), "... 79 more of 99 rows ...")
  end)

  it("from a stream has that stream's Gaussian draws", function()
    local one, other = lectern.rng(1), lectern.rng(1)
    assert.same(
      { { other:normal(), other:normal() }, { other:normal(), other:normal() } },
      one:array(2, 2):totable()
    )
    assert.same({ other:normal() }, one:array(1):totable())
  end)

  it("is a cell's result, in a store and in CSV too", function()
    local path = helper.folder() .. "/sweep.db"
    local options = { store = path, run = function() return { matrix = a / 3, vector = a[2] } end }
    for _, results in ipairs {
      lectern.sweep(options),
      helper.quietly(lectern.sweep, options),
      lectern.results(path),
    } do
      assert.is_true(results[1].matrix == a / 3 and results[1].vector == a[2])
    end
    helper.contains(tostring(lectern.results(path)), "array of 2 × 3")
    helper.contains(helper.csv(lectern.results(path)), '"[4, 5, 6]"')
  end)

  it("that a cell captures is part of the digest, with its shape", function()
    local path = helper.folder() .. "/sweep.db"
    for _, captured in ipairs { array { 1, 2 }, array { 1, 3 }, array { { 1, 3 } } } do
      local results =
        helper.quietly(lectern.sweep, { store = path, run = function() return { a = captured } end })
      assert.is_true(results[1].a == captured)
    end
  end)
end)

describe("in place of a list of numbers, an array", function()
  local function is_numbers(value)
    return type(value) == "table" and not getmetatable(value) and #value > 0 and pcall(array, value)
  end

  local function with_arrays(value, changed)
    if is_numbers(value) then
      changed.any = true
      return array(value)
    elseif type(value) ~= "table" or getmetatable(value) then
      return value
    end
    local copy = {}
    for key, field in pairs(value) do
      copy[key] = with_arrays(field, changed)
    end
    return copy
  end

  local inspect = require("lectern.base.inspect")
  local function outcome(call, arguments)
    lectern.seed(0)
    local result = call.fn(table.unpack(arguments))
    return getmetatable(result) and result.script and result:script() or inspect(result, {})
  end

  local calls = helper.quietly(require("calls").list, helper.folder())
  for _, call in ipairs(calls) do
    local changed = {}
    local arguments = lists.map(call.arguments, function(argument) return with_arrays(argument, changed) end)
    if changed.any then
      it(
        "does the same in " .. call.name,
        function()
          assert.equal(
            helper.quietly(outcome, call, call.arguments),
            helper.quietly(outcome, call, arguments)
          )
        end
      )
    end
  end

  it("sets weights, and must be finite there", function()
    local net = lectern.network { layers = { 2, 1 } }
    net:set_weights(1, array { { 3, 4 } })
    assert.same({ { 11 } }, net:predict { array { 1, 2 } })
    refuses("rows[1][2] must be a finite number, not NaN", net.set_weights, net, 1, array { { 1, 0 / 0 } })
    refuses("x must have 2 numbers, but has 3", net.forward, net, array { 1, 2, 3 })
  end)

  it("is a plot's data, also as a dataset's one column", function()
    local data = lectern.dataset { inputs = { 1, 2 }, targets = { 3, 5 } }
    assert.equal(
      lectern.plot({ { x = { 1, 2 }, y = { 3, 5 } } }):script(),
      lectern.plot({ { x = data:inputs(), y = data:targets() } }):script()
    )
  end)
end)

describe("a .npy file", function()
  local function npy(descr, shape, numbers, fortran)
    local header = ("{'descr': %s, 'fortran_order': %s, 'shape': %s, }\n"):format(
      descr,
      fortran or "False",
      shape
    )
    return helper.file("\x93NUMPY\1\0" .. ("<s2"):pack(header) .. numbers, "a.npy")
  end

  it("keeps every bit", function()
    local path = helper.folder() .. "/a.npy"
    for _, a in ipairs { array { { 1 / 3, -0.0, 5e-324 }, { math.huge, 1e308, 7 } }, array { 0.1 } } do
      a:save(path)
      assert.is_true(lectern.load(path) == a)
      assert.equal(0, (#helper.read(path) - 8 * #a * (select(2, a:shape()) or 1)) % 64)
    end
  end)

  it("is read in slices if it is large, from a file or a pipe", function()
    local a, path = lectern.rng(1):array(33333, 3), helper.folder() .. "/a.npy"
    a:save(path)
    assert.is_true(lectern.load(path) == a)
    local code = ("print(lectern.load '/dev/stdin' == lectern.load %q)"):format(path)
    assert.equal("true\n", (helper.output({ "-e", code }, { input = helper.read(path) })))
    local shorts = lectern.load(npy("'>i2'", "(210000,)", (">i2i2i2"):pack(1, -2, 3):rep(70000)))
    assert.same({ 140000, -2, 3 }, { shorts:sum(), shorts[209999], shorts[210000] })
    refuses("is cut short", lectern.load, helper.file(helper.read(path):sub(1, -2)))
  end)

  it("is read in both orders, with floats and integers of each size and byte order", function()
    for descr, format in pairs {
      f4 = "f",
      f8 = "d",
      i1 = "i1",
      i2 = "i2",
      i4 = "i4",
      i8 = "i8",
      u1 = "I1",
      u8 = "I8",
    } do
      local last = descr:find("^u") and 255 or -128
      for _, order in ipairs { "<", ">" } do
        local code, numbers =
          ("'%s%s'"):format(order, descr), (order .. format:rep(6)):pack(1, 2, 3, 4, 5, last)
        assert.same({ { 1, 2, 3 }, { 4, 5, last } }, lectern.load(npy(code, "(2, 3)", numbers)):totable())
        assert.same(
          { { 1, 3, 5 }, { 2, 4, last } },
          lectern.load(npy(code, "(2, 3)", numbers, "True")):totable()
        )
      end
    end
    local halves = ("<I2I2I2I2"):pack(0x3C00, 0xC100, 0x0001, 0x7C00)
    assert.same({ 1, -2.5, 2 ^ -24, math.huge }, lectern.load(npy("'<f2'", "(4,)", halves)):totable())
  end)

  it("is refused for anything else, with the reason", function()
    local eight = ("\0"):rep(8)
    for words, path in pairs {
      ['the type "<c8"'] = npy("'<c8'", "(1,)", eight),
      ['the type "|b1"'] = npy("'|b1'", "(8,)", eight),
      ['the type "|O"'] = npy("'|O'", "(1,)", eight),
      ["holds records"] = npy("[('a', '<f8')]", "(1,)", eight),
      ["3 dimensions"] = npy("'<f8'", "(1, 1, 1)", eight),
      ["0 dimensions"] = npy("'<f8'", "()", eight),
      ["no numbers"] = npy("'<f8'", "(0, 3)", ""),
      ["cut short: its header promises"] = npy("'<f8'", "(99999999999, 99999999999)", eight),
      ["more than one array"] = npy("'<f4'", "(1,)", eight),
      ["9007199254740993 has more digits"] = npy("'<i8'", "(1,)", ("<i8"):pack((1 << 53) + 1)),
      ["cut short in its header"] = helper.file("\x93NUMPY\1\0\99\0{"),
      ["zip archive"] = helper.file("PK\3\4"),
    } do
      refuses(words, lectern.load, path)
    end
    refuses("should end in .npy", array({ 1 }).save, array { 1 }, helper.folder() .. "/a.csv")
  end)

  it("goes to NumPy and back", function()
    if
      helper.run({ "/usr/bin/python3", "-c", "import numpy" }).fate or not helper.has("/usr/bin/python3")
    then
      return pending("install python3-numpy")
    end
    local folder, a = helper.folder(), lectern.rng(1):array(3, 2)
    a:save(folder .. "/a.npy")
    local code =
      "import numpy as np; a = np.load('a.npy'); np.save('b.npy', a.T); np.save('c.npy', np.arange(-1, 2))"
    assert.is_nil(helper.run({ "/usr/bin/python3", "-c", code }, { folder = folder }).fate)
    assert.is_true(lectern.load(folder .. "/b.npy") == a:transpose())
    assert.same({ -1, 0, 1 }, lectern.load(folder .. "/c.npy"):totable())
  end)
end)

describe("between arrays, datasets and frames", function()
  it("a dataset is two arrays, in either precision", function()
    local data = lectern.teacher({ layers = { 3, 2 }, precision = "single" }):sample(5)
    local x, y = data:row(4)
    assert.same({ x, y }, { data:inputs()[4]:totable(), (data:targets() + 0)[4]:totable() })
    assert.same(
      helper.rows_of(data),
      helper.rows_of(lectern.dataset { inputs = data:inputs(), targets = data:targets() })
    )
  end)

  local frame = lectern.frame({
    { kind = "b", on = true, x = 1, y = 10 },
    { kind = "a", on = false, x = 2, y = 20 },
    { kind = "a", on = false, x = 0 / 0, y = 30 },
    { kind = "a", on = true, y = 40 },
  }, { "kind", "on", "x", "y" })

  it("a frame becomes a dataset, and says what it leaves out", function()
    local notes, data = helper.notes(frame.dataset, frame)
    assert.same({ { 1, 1, 10 }, { 0, 2, 20 } }, helper.rows_of(data))
    helper.contains(notes, "skipped the text in kind")
    helper.contains(notes, "left out 2 of 4 rows, which lack a value in x")
    data = frame:dataset { inputs = "kind", target = "y", one_hot = true }
    assert.same({ { "kind=a", "kind=b" }, { 0, 1, 10 } }, { data.input_names, helper.rows_of(data)[1] })
    refuses("holds more than numbers", frame.dataset, frame, { target = "kind" })
    refuses('no column "z"', frame.dataset, frame, { target = "z" })
    refuses("row 1 holds Inf", frame.dataset, lectern.frame { { x = 1, y = math.huge } })
  end)

  it("a one-hot encoding survives saving", function()
    local folder = helper.folder()
    local rows = lists.map(
      lectern.range(1, 12),
      function(i) return { kind = i % 2 == 0 and "even" or "odd", y = i % 2 } end
    )
    local data = lectern.frame(rows):dataset { one_hot = "kind" }
    lectern
      .trainer({ network = lectern.network { layers = { 2, 1 } }, data = data, rate = 0.1 })
      :save(folder .. "/t.json")
    local model = lectern.fit(lectern.load(folder .. "/t.json").data)
    local predicted = model:apply(helper.file("id,kind\n1,odd\n2,even\n")):column("predicted_y")
    assert.near(1, predicted[1], 0.05)
    assert.near(0, predicted[2], 0.05)
  end)
end)
