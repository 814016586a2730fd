local helper = require("helper")
local lectern = require("lectern")

local contains, refuses, rows_of = helper.contains, helper.refuses, helper.rows_of

local function read(content, options) return lectern.read(helper.file(content), options) end

describe("a table as people save it", function()
  local EXPECTED = { { 1.5, 3504, -2 }, { 0.11, 20, 4.25 }, { 7, 8, 9 } }
  local NAMED = {
    clean = "a,b,y\n1.5,3504,-2\n0.11,20,4.25\n7,8,9\n",
    ["a BOM, CRLF and no last newline"] = "\u{FEFF}a,b,y\r\n1.5,3504,-2\r\n0.11,20,4.25\r\n7,8,9",
    ["old Macintosh line ends"] = "a,b,y\r1.5,3504,-2\r0.11,20,4.25\r7,8,9\r",
    ["quotes and spaces"] = '"a", "b" ,y \n "1.5",3504. , -2\n.11,"2e1",+4.25\n7 ,8, 9 \n',
    ["semicolons and decimal commas"] = "a;b;y\n1,5;3504;-2\n0,11;20;4,25\n7;8;9\n",
    ["tabs and decimal commas"] = "a\tb\ty\n1,5\t3504\t-2\n0,11\t20\t4,25\n7\t8\t9\n",
    ["quoted decimal commas"] = 'a,b,y\n"1,5",3504,-2\n"0,11",20,"4,25"\n7,8,9\n',
    ["thousands"] = 'a,b,y\n1.5,"3,504.0",-2\n0.11,20,4.25\n7,8,9\n',
    ["aligned columns"] = "   a     b   y\n 1.5  3504  -2\n0.11\t  20 4.25  \n   7     8   9\n",
    comments = "# made by us, today, here\n#\na,b,y\n1.5,3504,-2\n# a remark, with, commas\n0.11,20,4.25\n7,8,9\n",
    ["a header as a comment"] = "# a b y\n1.5 3504 -2\n0.11 20 4.25\n7 8 9\n",
    titles = 'Results of 2024\nBy A, B, and C\n6" pipes\n\na,b,y\n1.5,3504,-2\n0.11,20,4.25\n7,8,9\n',
    ["a spreadsheet's padding"] = "Title,,,,\n,,,,\na,b,y,,\n1.5,3504,-2,,\n,,,,\n\n0.11,20,4.25,,\n7,8,9,,\n,,,,\n",
    ["a last comma on the rows alone"] = "a,b,y\n1.5,3504,-2,\n0.11,20,4.25,\n7,8,9,\n",
    ["a row of units"] = "a,b,y\n(m),[kg],(s)\n1.5,3504,-2\n0.11,20,4.25\n7,8,9\n",
    ["a line that names the delimiter"] = "sep=;\na;b;y\n1.5;3504;-2\n0.11;20;4.25\n7;8;9\n",
    ["bars, which a line names"] = "sep=|\na|b|y\n1.5|3504|-2\n0.11|20|4.25\n7|8|9\n",
    ["units without brackets"] = "a,b,y\nkN,kg/m^3,°C\n1.5,3504,-2\n0.11,20,4.25\n7,8,9\n",
    ["a logger's lines"] = '"TOA5","rig","1"\n"a","b","y"\n"m","m","m"\n"","Avg","Avg"\n1.5,3504,-2\n0.11,20,4.25\n7,8,9\n',
    ["inches"] = 'part,a,b,y\n2" pipe,1.5,3504,-2\nrod,0.11,20,4.25\n3" x 4",7,8,9\n',
    ["Fortran's exponents and remarks"] = "a b y\n1.5D+00 3504 -2 # again\n1.1d-1 20 4.25\n7 8 9\n",
    ["ARFF"] = "% mine\n@relation r\n@attribute 'a' numeric\n@ATTRIBUTE b real\n@attribute y real\n@data\n1.5,3504,-2\n% no\n0.11,20,4.25\n7,8,9\n",
    ["other gaps"] = "a,b,y\n1.5,3504,-2\n-,1,1\n0.11,20,4.25\n1,None,1\n1,1,#DIV/0!\n7,8,9\n<NA>,.,\\N\n",
    ["R's write.csv"] = '"","a","b","y"\n"1",1.5,3504,-2\n"2",0.11,20,4.25\n"5",7,8,9\n',
    ["R's write.table"] = '"a" "b" "y"\n"1" 1.5 3504 -2\n"2" 0.11 20 4.25\n"5" 7 8 9\n',
    ["pandas' index"] = ",a,b,y\n0,1.5,3504,-2\n1,0.11,20,4.25\n2,7,8,9\n",
    ["text columns"] = 'name,a,b,y,note\n#1,1.5,3504,-2,"two\nlines"\n"x, y",0.11,20,4.25,\nz,7,8,9,"say ""hi"""\n',
    gaps = "a,b,y\n1.5,3504,-2\nNA,1,1\n0.11,20,4.25\n1,,1\n1,1,?\n#N/A,1,1\n7,8,9\n1,NaN,1\n",
  }
  for _, name in ipairs(require("lectern.base.lists").keys(NAMED)) do
    it("gives the same numbers and names: " .. name, function()
      local data = helper.quietly(read, NAMED[name])
      assert.same({ EXPECTED, { "a", "b" }, { "y" } }, { rows_of(data), data.input_names, data.target_names })
    end)
  end

  it("gives the same numbers without a header", function()
    for _, content in ipairs {
      "1.5,3504,-2\n0.11,20,4.25\n7,8,9\n",
      "\u{FEFF}1,5;3504;-2\n0,11;20;4,25\n7;8;9",
      "My measurements\n1.5 3504 -2\n0.11 20 4.25\n7 8 9\n",
      "1,5 3504 -2\n0,11 20 4,25\n7 8 9\n",
      '1.5 3504 -2\t"ford torino"\n0.11 20 4.25\t"amc rebel sst"\n7 8 9\t"x"\n',
      "M,1.5,3504,-2\nF,0.11,20,4.25\nI,7,8,9\n",
      "3 2 1\n1.5 3504\n-2\n.11 20\n4.25\n7 8\n9\n",
      "3 2 1\r\n1.5 3504 -2 .11\r\n20 4.25 7 8 9",
    } do
      assert.same(EXPECTED, rows_of(helper.quietly(read, content)), content)
    end
  end)

  it("is read the same in any mixture of those forms", function()
    local rng = lectern.rng(1)
    local function pick(...) return (select(rng:integer(select("#", ...)), ...)) end
    for _ = 1, 400 do
      local delimiter, width, rows = pick(",", ";", "\t", " "), rng:integer(2, 6), {}
      local mark, quote, pad = delimiter == "," and "." or pick(".", ","), pick("", "", '"'), pick("", " ")
      local lines, tail = { pick("# note, 1", "A title", "") }, delimiter ~= " " and pick("", delimiter) or ""
      local function add(fields)
        lines[#lines + 1] = quote .. table.concat(fields, quote .. delimiter .. pad .. quote) .. quote .. tail
      end
      if pick(true, false) or delimiter == " " then
        add { table.unpack({ "甲", "b", "c2", "d", "e", "f" }, 1, width) }
      end
      for r = 1, rng:integer(2, 12) do
        local fields = {}
        rows[r] = {}
        for c = 1, width do
          rows[r][c] = (2 * rng:integer(-4000, 4000) + 1) / 4
          fields[c] = tostring(rows[r][c]):gsub("%.", mark)
        end
        add(fields)
      end
      local content = pick("", "\u{FEFF}")
        .. table.concat(lines, pick("\n", "\r\n", "\n\n"))
        .. pick("", "\n")
      assert.same(rows, rows_of(helper.quietly(read, content)), content)
    end
  end)

  it(
    "finds decimal commas that begin far down",
    function() assert.same({ 1, 2.5 }, rows_of(read("a;y\n" .. ("1;2\n"):rep(500) .. "1;2,5\n"))[501]) end
  )

  it("says what it left out, and loses no row to an unused column", function()
    local content = "kind,a,b,y\nu,1,,3\nv,4,5,6\n,7,8,9\n"
    local notes, data = helper.notes(read, content)
    contains(notes, "left out 1 of 3 rows, which lack a value in b")
    contains(notes, "skipped the text in kind")
    assert.equal(2, #data)
    assert.same({ { 3, 1 }, { 6, 4 }, { 9, 7 } }, rows_of(read(content, { inputs = "y", target = 2 })))
  end)

  it("counts the rows that each column costs", function()
    contains(helper.notes(read, "name,a,y\nu,,\nv,1,2\n"), "left out 1 of 2 rows")
    contains(helper.notes(read, "a,b,y\n1,,3\n,,6\n7,8,9\n"), "lack a value in a (1), b (2)")
    assert.same(
      { { 1, 2 } },
      rows_of(helper.quietly(read, "a,y\n1,2\n-9.0,3\n4,gone\n", { missing = { -9, "gone" } }))
    )
  end)

  it("has truth as 1 and 0, and dates as days", function()
    local content =
      "on,day,y\nTrue,1970-01-03,1\nFALSE,2000-03-01 12:00,2\ntrue,1969-12-31T23:00:00-01:00,3\n"
    assert.same({ { 1, 2, 1 }, { 0, 11017.5, 2 }, { 1, 0, 3 } }, rows_of(read(content)))
    refuses('"2023-02-29" is no number', read, "day,y\n2023-02-28,1\n2023-02-29,1\n2023-03-01,1\n")
    assert.same({ "2025-01-01" }, read("2025-01-01,2025-01-02\n1,2\n3,4\n").input_names)
  end)

  it("may have only words", function()
    local data =
      helper.quietly(read, "size;verdict\nS;ok\nL\u{A0}x;bad\nL x;ok\n", { one_hot = true, target = -1 })
    assert.same({ "size=L x", "size=S" }, data.input_names)
    assert.equal(4, #helper.quietly(read, "S,ok\nL,bad\nS,bad\nL,ok\n", { one_hot = true, target = -1 }))
  end)

  it(
    "may have spaces in its names, between wider gaps",
    function() assert.same({ "load (kN)" }, read("load (kN)   sag (mm)\n1   2\n3   4\n").input_names) end
  )

  it("comes from gzip, in several members, and from .npy", function()
    local rows = ("1.5,2\n"):rep(100000)
    local packed = helper.run({ "gzip" }, { input = "a,y\n" .. rows }).output
      .. helper.run({ "gzip" }, { input = "3,4" }).output
    local data = read(packed)
    assert.same({ 100001, { 3 } }, { #data, (data:row(100001)) })
    refuses("cut short", read, packed:sub(1, -4))
    local path = helper.folder() .. "/table.npy"
    lectern.array(EXPECTED):save(path)
    assert.same(EXPECTED, rows_of(lectern.read(path)))
  end)

  it("is the same table as a frame", function()
    for name, content in pairs(NAMED) do
      local rows = helper.quietly(lectern.frame, helper.file(content))
      if not (name:find("gaps") or name == "quoted decimal commas") then -- frame:write quotes a string of digits
        assert.same(
          { { 1.5, 0.11, 7 }, { -2, 4.25, 9 } },
          { helper.quietly(rows.column, rows, "a"), rows:column("y") },
          name
        )
      end
    end
    assert.equal(2, #lectern.frame(helper.file("1,2\n3,4\n")))
  end)

  it("encodes text on request", function()
    local data = helper.quietly(read, "kind,a,y\nv,1,2\nu,3,4\nNA,5,6\nv ,7,8\n", { one_hot = true })
    assert.same({ "kind=u", "kind=v", "a" }, data.input_names)
    assert.same({ { 0, 1, 1, 2 }, { 1, 0, 3, 4 }, { 0, 1, 7, 8 } }, rows_of(data))
  end)

  it("takes lists of columns as a command line gives them", function()
    local data = read('a,"b, c",d,y\n1,2,3,4\n', { inputs = "d,b, c,1", target = "y" })
    assert.same({ "d", "b, c", "a" }, data.input_names)
  end)

  it("converts other encodings on request, and asks for that", function()
    local gbk = "\195\220\182\200,y\n1,2\n"
    assert.same({ "密度" }, read(gbk, { encoding = "GBK" }).input_names)
    assert.same(
      { { 1, 2 } },
      rows_of(read("\255\254" .. ("a\ty\r\n1\t2"):gsub(".", "%0\0"), { encoding = "UTF-16" }))
    )
    refuses("line 1 is not UTF-8 text; give the file's encoding", read, gbk)
    refuses("no encoding named", read, gbk, { encoding = "KLINGON" })
  end)

  it(
    "comes from standard input too",
    function()
      assert.equal("2\n", helper.output({ "-e", 'print(#lectern.read("-"))' }, { input = "1 2\n3 4\n" }))
    end
  )

  for _, case in ipairs {
    { "a,b,y\n1,2,3\n4,oops,6\n7,8,9\n", 'line 3, column 2 (b): "oops" is no number' },
    { "a,b,y\n1,oops,3\n4,5,6\n7,8,9\n", 'line 2, column 2 (b): "oops"' },
    { "a,b,y\n1,2,3\n4,5,oops\n", 'line 3, column 3 (y): "oops"' },
    { "a,b,y\n1,2,3\n4,5,inf\n7,8,9\n", '"inf" is no number' },
    { "a,b,y\n1,2,3\n4,5\n7,8,9\n", "line 3 has 2 fields, and the rest have 3, so column 3 is missing" },
    { "a,b,y\n1,2,3\n4,5,6,7\n7,8,9\n", "line 3 has 4 fields" },
    { "1,2\n4,5,6\n7,8,9\n", "line 1 has 2 fields" },
    { "a,b,y\n1,2\n4,5,6\n7,8,9\n", "line 2 has 2 fields" },
    { "a,y\n1,5,2,5\n3,5,4,5\n", "quote the numbers" },
    { 'a,y\n"1,234",2\n"5,678",3\n', 'give decimal = "," or "."' },
    { "a;y\n1.5;2\n2,5;3\n4.5;1\n", "as its decimal mark" },
    { "1,oops,3\n4,5,6\n7,8,9\n", "say which with header" },
    { "0,1,2\n1.5,2.5,3.5\n", "say which with header" },
    { 'a,y\n1,2\n"3,4\n5,6\n', "line 3: a quote opens and never closes" },
    { "2 2 1\n0 0 0\n1 1 1\n", 'give format = "fann" or "table"' },
    { "3 2 1\n0 0\n0\n1 1\n1\n", "promises 3 pairs" },
    { "a,y\n1,\n,2\n", "no row is complete" },
    { "plot,2023,2024\n" .. ("p,1.5,2\nq,2.5,3\n"):rep(3), "line 1 may be a header" },
    { "load,sag\npending,pending\n1,2\n", "line 2 has words where" },
    { "Rig one,Lab two\nload,sag\n1,2\n", "line 1 or line 2 may be the header" },
    { "a\ty\n1\t950\n2\t338.800\n", "give decimal" },
    { "a,y\n1,2\n2025-01-01,3\n4,5\n", "is a date among numbers" },
    { 'n,a,y\nu,1,2\n"x,1,2\n"z",2,3\nv,3,4\n', "line 4: a quote stands inside" },
    { "PK\3\4...", "is a workbook" },
    { "1.5 1:2 3:4\n2.5 1:3 2:1\n", "LIBSVM" },
    { '[{"a": 1}]', "is JSON" },
    { "\31\139\8\0", "damaged or cut short" },
    { "a,y\n", "found no rows of data" },
    { "", "there is nothing in it" },
    { "y\n1\n2\n", "another as an input" },
  } do
    it(
      "is refused: " .. case[1]:gsub("\n", "/"):gsub("[^ -~]", "?"),
      function() refuses(case[2], read, case[1]) end
    )
  end

  it("is read once the option settles it", function()
    assert.same({ { 1234, 2 } }, rows_of(read('a,y\n"1,234",2\n', { decimal = "." })))
    assert.same({ { 1.234, 2 } }, rows_of(read('a,y\n"1,234",2\n', { decimal = "," })))
    assert.same({ "0", "1" }, read("0,1,2\n1.5,2.5,3.5\n", { header = true }).input_names)
    assert.equal(2, #read("0,1,2\n1.5,2.5,3.5\n", { header = false }))
    assert.same({ 2, 3 }, {
      #read("2 2 1\n0 0 0\n1 1 1\n", { format = "fann" }),
      #read("2 2 1\n0 0 0\n1 1 1\n", { format = "table" }),
    })
    assert.same({ { 4, 5, 6 } }, rows_of(read("1,2\n4|5|6\n", { skip = 1, delimiter = "|" })))
    refuses('no column "yy"; did you mean "y"?', read, "a,y\n1,2\n", { target = "yy" })
    refuses("chosen twice", read, "a,y\n1,2\n", { target = "y", inputs = { "a", 2 } })
    refuses("No such file or directory", lectern.read, "/no/such/file")
    refuses("Is a directory", lectern.read, helper.folder())
  end)
end)

describe("a dataset that is written", function()
  it("comes back with every digit, from CSV and from FANN's format", function()
    local data = lectern.teacher({ layers = { 3, 2 }, init = { normal = 1e-9 } }):sample(50)
    for _, name in ipairs { "data.csv", "data.train" } do
      local path = helper.folder() .. "/" .. name
      data:write(path)
      assert.same(rows_of(data), rows_of(lectern.read(path, { target = { "y1", "y2" } })))
    end
  end)

  it("keeps a name that looks like a formula as text", function()
    local path = helper.folder() .. "/data.csv"
    lectern.dataset({ inputs = { 1 }, targets = { -2 }, input_names = { "=A1" } }):write(path)
    assert.equal("'=A1,y\n1,-2\n", helper.read(path))
    assert.same({ "=A1" }, lectern.read(path).input_names)
  end)
end)

describe("public data", function()
  if not helper.public_data then
    return pending("set LECTERN_PUBLIC_DATA to the folder with reference.tsv")
  end
  for file, target, inputs, rows, R in
    helper
      .read(helper.public_data .. "/reference.tsv")
      :gmatch("\n([^\t]+)\t([^\t]+)\t([^\t]+)\t(%d+)\t([%d.]+)")
  do
    it(("has the reference R: %s, target %s"):format(file, target), function()
      local options = { target = target, inputs = inputs, encoding = file:find("gbk") and "GBK" or nil }
      local data = helper.quietly(lectern.read, helper.public_data .. "/" .. file, options)
      assert.equal(tonumber(rows), #data)
      assert.near(tonumber(R), lectern.multiple_correlation(data), file:find("Filip") and 1e-9 or 1e-11)
    end)
  end
end)

describe("what programs write around a table", function()
  local clean = "x,y\n1.5,2\n3,4\n5,6\n"
  for name, content in pairs {
    total = "name,x,y\na,1.5,2\nb,3,4\nc,5,6\nTotal,9.5,12\n",
    remark = clean .. "\nSource: survey\n",
    pandas = ",0,1\n0,1.5,2\n1,3,4\n2,5,6\n",
    quoted = '"400","410"\n1.5,2\n3,4\n5,6\n',
  } do
    it(
      "is no data: " .. name,
      function() assert.same(rows_of(read(clean)), rows_of(helper.quietly(read, content))) end
    )
  end

  it("is no data if it sums up the rows above, whatever its label", function()
    local rows = "x,y\n1.51,2.2\n3.07,4.9\n5.33,6.1\n2.25,7.4\n4.18,1.3\n3.92,5.8\n"
    for _, footer in ipairs { "20.26,27.7", "3.377,4.617", "20.26,27.7\n3.377,4.617" } do
      local notes, data = helper.notes(read, rows .. footer)
      assert.equal(6, #data)
      contains(notes, "passed over the summary")
    end
    assert.equal(7, #read(rows .. "3,5"))
    assert.equal(3, #helper.quietly(read, "name,x,y\nShell,2,10\nBP,8,3\nTotal,4,4\n"))
  end)

  it("is refused where it would be misread", function()
    refuses("give decimal", read, "x;y\n1.200;3\n2.500;4\n950;5\n")
    refuses('"10%" is no number', read, "x,z,y\n1,1,10%\n2,3,12%\n")
    refuses("line 3", read, "x,z,y\n1,1,2\n#####,3,4\n7,7,7\n")
  end)

  it(
    "gets a message if it is a comment that looks like a row",
    function()
      contains(helper.notes(read, "name,x,y\na,1,2\n# of b,3,4\nc,5,6\n"), 'took "# of b,3,4" as a comment')
    end
  )

  it("is not overwritten by a network", function()
    local path, net = helper.file(clean), lectern.network { layers = { 1, 1 } }
    lectern.read(path)
    refuses("choose another name", net.save, net, path)
    assert.equal(clean, helper.read(path))
  end)
end)

describe("thousands that are set off by a space or an apostrophe", function()
  for _, gap in ipairs { " ", "'", "\u{A0}", "\u{202F}" } do
    it("are numbers: " .. utf8.codepoint(gap), function()
      local content = ("x;y\n1_200,5;3\n950;12_000_000\n"):gsub("_", gap)
      assert.same(rows_of(read("x,y\n1200.5,3\n950,12000000\n")), rows_of(read(content)))
    end)
  end

  it("are not confused with columns that spaces divide", function()
    assert.same(rows_of(read("1,200,300\n2,400,600\n")), rows_of(read("1 200 300\n2 400 600\n")))
    assert.same(rows_of(read("1.5,200.5\n2.5,400.5\n")), rows_of(read("1,5 200,5\n2,5 400,5\n")))
  end)
end)
