local helper = require("helper")
local lectern = require("lectern")

local refuses = helper.refuses
local NAN = 0 / 0

describe("a frame", function()
  local frame = lectern.frame({
    { n = 20, name = "b", error = NAN },
    { n = 10, name = "a", error = 0.25 },
    { n = 20, name = "c", error = 0.25 },
    { n = 10, error = 0.5 },
  }, { "n" })

  it("has rows and columns", function()
    assert.same({ "n", "error", "name" }, frame:names())
    assert.same({ { n = 10, error = 0.5 }, 4 }, { frame[4], #frame })
    assert.is_nil(frame[5])
    assert.same({ 20, 10, 20, 10 }, frame:column("n"))
    refuses('there is no column "eror"; did you mean "error"?', frame.column, frame, "eror")
  end)

  it("picks rows by value or by a predicate", function()
    assert.same({ "c" }, frame:where({ n = 20.0, error = 0.25 }):column("name"))
    assert.same({ 0.25, 0.5 }, frame:where(function(row) return row.n < 15 end):column("error"))
    refuses('no column "m"', frame.where, frame, { m = 1 })
  end)

  it("selects by names and lists of names, and passes over none of them", function()
    assert.same({ "name", "n", "error" }, frame:select({ "name", "n" }, "error", "n"):names())
    refuses("the column is missing", frame.select, frame, "n", nil, "error")
    refuses("the column is missing", frame.select, frame, { "n", nil, "error" })
  end)

  it("finds the first lowest and highest row, and never a NaN", function()
    assert.same({ "a", 0.5 }, { frame:lowest("error").name, frame:highest("error").error })
    assert.is_nil(frame:where({ name = "b" }):lowest("error"))
    refuses('name in row 1 must be a number, not "b"', frame.lowest, frame, "name")
  end)

  it("sorts stably, with gaps last", function()
    assert.same({ "a", "c", nil, "b" }, frame:sort("error"):column("name"))
    assert.same({ "a", nil, "c", "b" }, frame:sort("n", "error"):column("name"))
    assert.same({ "a", "b", "c" }, frame:sort("name"):column("name"))
  end)

  it("sorts as a plain comparison does", function()
    local rng, rows = lectern.rng(1), {}
    for i = 1, 500 do
      rows[i] = { a = rng:integer(-3, 3), b = rng:integer(9) / 4, c = ("xyz"):sub(rng:integer(3)), i = i }
    end
    local sorted = lectern.frame(rows):sort("a", "c", "b"):column("i")
    table.sort(rows, function(p, q)
      for _, name in ipairs { "a", "c", "b", "i" } do
        if p[name] ~= q[name] then
          return p[name] < q[name]
        end
      end
    end)
    assert.same(lectern.frame(rows):column("i"), sorted)
  end)

  it("prints as an aligned table, cut short if long", function()
    assert.equal(" n  error  name\n20    NaN  b\n10   0.25  a\n20   0.25  c\n10   0.50", tostring(frame))
    assert.equal(
      "名字  x\n西瓜  1\nab    2",
      tostring(
        lectern.frame({ { ["名字"] = "西瓜", x = 1 }, { ["名字"] = "ab", x = 2 } }, { "名字" })
      )
    )
    helper.contains(
      tostring(lectern.teacher({ layers = { 1, 1 } }):sample(100):frame()),
      "... 60 more of 100 rows ..."
    )
  end)

  it("summarizes as R does", function()
    local rows = {}
    for i, value in ipairs { 2, 4, 4, 4, 5, 5, 7, 9 } do
      rows[i] = { x = value, group = "g" }
    end
    local summary = lectern.frame(rows):summarize({ of = "x", by = "group", quantiles = { 0.25, 0.9 } })[1]
    assert.same(
      { 8, 5, 4.5, 2, 9, 4, 0 },
      { summary.count, summary.mean, summary.median, summary.min, summary.max, summary.q25, summary.diverged }
    )
    assert.near(math.sqrt(32 / 7), summary.sd, 1e-15)
    assert.near(math.sqrt(4 / 7), summary.se, 1e-15)
    assert.near(5 + 2.364624251592785 * math.sqrt(4 / 7), summary.high, 1e-12)
    assert.near(7.6, summary.q90, 1e-14)
  end)

  it("never averages a diverged run away", function()
    local summary, means = frame:summarize { of = "error", by = "n" }, frame:means("n")
    assert.same({ 1, 0 }, summary:column("diverged"))
    assert.is_true(summary[1].mean ~= summary[1].mean and summary[1].median ~= summary[1].median)
    assert.same({ n = 10, error = 0.375, runs = 2, diverged = 0 }, means[2])
    assert.equal(
      1,
      lectern.frame({ { x = 1, diverged = true }, { x = 2, diverged = false } }):summarize()[1].diverged
    )
  end)

  it("reads back the CSV that it writes", function()
    local values = {
      0.1 + 0.2,
      1e-310,
      -0.0,
      math.maxinteger,
      math.huge,
      -math.huge,
      true,
      false,
      "",
      " x ",
      "1",
      "true",
      "NaN",
      "NA",
    }
    table.move(
      { 'say "hi", twice', "two\nlines", "=1+1", "'=1", "-x", "@a", "#b", "α 中文", "a;b" },
      1,
      9,
      #values + 1,
      values
    )
    local rows = { { gap = NAN } }
    for i, value in ipairs(values) do
      rows[i + 1] = { ["=a, b"] = value }
    end
    local path = helper.folder() .. "/frame.csv"
    lectern.frame(rows):write(path)
    local back = lectern.frame(path)
    assert.same(values, table.move(back:column("=a, b"), 2, #back, 1, {}))
    assert.equal(-math.huge, 1 / back[4]["=a, b"])
    assert.equal(helper.read(path), helper.csv(back))
    lectern.frame({ { a = 1 }, {}, { a = 3 } }):write(path)
    assert.same({ 1, nil, 3 }, lectern.frame(path):column("a"))
  end)

  it(
    "writes no text that a spreadsheet would run",
    function()
      assert.equal(
        "a\n'=cmd\n'+1+1\n'@SUM(A1)\n'-x\n-1\n",
        helper.csv(
          lectern.frame { { a = "=cmd" }, { a = "+1+1" }, { a = "@SUM(A1)" }, { a = "-x" }, { a = -1 } }
        )
      )
    end
  )

  it("reads the words for a missing number as lectern.read does", function()
    local read = lectern.frame(helper.file("a,b\n1,null\nN/A,x\n?,?\n4,y\n"))
    assert.same({ { 1, nil, nil, 4 }, { "null", "x", "?", "y" } }, { read:column("a"), read:column("b") })
    local written = lectern.frame { { a = 1 }, { a = "N/A" }, { a = "0x10" } }
    assert.same(written:column("a"), lectern.frame(helper.file(helper.csv(written))):column("a"))
  end)

  it(
    "prints text of many bytes whole",
    function() helper.contains(tostring(lectern.frame { { a = ("é"):rep(30) } }), ("é"):rep(30)) end
  )

  it("writes a file whole or not at all, through a link", function()
    local folder = helper.folder()
    helper.write(folder .. "/real.csv", "old")
    helper.run({ "ln", "-s", "real.csv", "link.csv" }, { folder = folder })
    local code = 'lectern.teacher({ layers = { 9, 1 } }):sample(999):frame():write("link.csv")'
    local limited = helper.run(
      { "sh", "-c", 'trap "" XFSZ; ulimit -f 1; exec "$0" -e "$1"', helper.program, code },
      { folder = folder }
    )
    helper.contains(limited.errors, "cannot write link.csv: File too large")
    assert.equal("old", helper.read(folder .. "/real.csv"))
    frame:write(folder .. "/link.csv")
    assert.equal(helper.csv(frame), helper.read(folder .. "/real.csv"))
    assert.same({ "link.csv", "real.csv" }, helper.files_in(folder))
    refuses("No space left on device", frame.write, frame, "/dev/full")
    refuses("No such file or directory", frame.write, frame, folder .. "/no/such.csv")
  end)
end)
