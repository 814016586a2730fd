-- What a fit makes of tables as people keep them, and whether its error is honest.
local helper = require("helper")
local lectern = require("lectern")
local lists = require("lectern.base.lists")

local refuses = helper.refuses

-- A table's text, from a header and a function that gives each row's fields.
local function table_of(header, count, fields)
  local rng, lines = lectern.rng(7), { header }
  for row = 1, count do
    lines[row + 1] = table.concat(
      lists.map(
        fields(rng, row),
        function(field) return math.type(field) == "float" and ("%.4g"):format(field) or tostring(field) end
      ),
      ","
    )
  end
  return table.concat(lines, "\n") .. "\n"
end

local function fit(content, options)
  return lectern.fit(helper.file(content), lists.merge({ seed = 1 }, options or {}))
end
local function quick(content, options) return fit(content, lists.merge({ epochs = 2 }, options or {})) end
local function says(model, words) helper.contains(model.report:gsub("%s+", " "), words) end

describe("the target", function()
  it("may have one value that dwarfs the others past a square's range", function()
    local model = quick(
      table_of(
        "a,y",
        40,
        function(rng, row) return { rng:normal(), row == 9 and 1 or 1e-200 * rng:normal() } end
      )
    )
    assert.is_true(math.abs(model:forward({ 0 })[1]) < 2)
    assert.near(math.sqrt(1 / 40), model.errors[1].baseline, 0.02)
  end)

  it("is the last column, and text or truth there means classes", function()
    for _, words in ipairs { { "bolt", "rivet" }, { "FALSE", "TRUE" } } do
      local model = fit(table_of("a,b,kind", 80, function(rng)
        local a = rng:normal()
        return { a, rng:normal(), words[a + rng:normal(0, 0.2) > 0 and 2 or 1] }
      end))
      local errors, confusion = model.errors[1], model.confusion
      assert.same(words, model.classes)
      assert.is_true(
        errors.accuracy > 0.85 and errors.log_loss < 0.35 and errors.baseline > 0.3,
        tostring(model.errors)
      )
      assert.near(80 * errors.network, confusion[1][words[2]] + confusion[2][words[1]], 1e-9)
      assert.equal("a", model.importance[1].input)
    end
  end)

  it("is a number unless the task says that its numbers are codes", function()
    local content = table_of(
      "x,fault",
      30,
      function(rng, row) return { rng:uniform() + row % 3, ({ 1, 2, 7 })[row % 3 + 1] } end
    )
    says(quick(content), "fault has only 3 values, and is fitted as a number")
    local model = fit(content, { task = "classes" })
    assert.same({ "1", "2", "7" }, model.classes)
    assert.is_true(model:error(lectern.read(helper.file(content))) < 0.15)
  end)

  it("is never another column in silence", function()
    local function with_target(field)
      return table_of("a,b,y", 16, function(rng, row) return { rng:normal(), rng:normal(), field(row) } end)
    end
    refuses("the target, y, is empty", quick, with_target(function() return "" end))
    refuses(
      'line 2, column 3 (y): "<0.05" is no number',
      quick,
      with_target(function(row) return row % 3 > 0 and "<0.05" or row / 7 end)
    )
    refuses('"1.5 mm" is no number', quick, with_target(function(row) return row + 0.5 .. " mm" end))
    refuses("too many for classes", quick, with_target(function(row) return "car" .. row end))
    assert.same(
      { "y" },
      quick((with_target(function(row) return row ^ 2 .. ",9" end):gsub("y", "y,"))).target_names
    )
  end)

  it("stays positive over several decades", function()
    local content = table_of("x,cycles", 60, function(rng)
      local x = rng:uniform(0, 6)
      return { x, 10 ^ (x + rng:normal(0, 0.05)) }
    end)
    local model = fit(content)
    for x = 0.5, 5.5 do
      assert.near(x, math.log(model:forward({ x })[1], 10), 0.15)
    end
  end)
end)

describe("the inputs", function()
  it("get a line in the report if a value has two spellings, or dates have another form", function()
    local model = quick(table_of(
      "day,a,steel,grade",
      28,
      function(rng, row)
        return {
          ("%02d/02/2025"):format(row),
          rng:normal(),
          row == 5 and "SOFT" or row % 2 == 0 and "soft" or "hard",
          row == 7 and "good." or row % 3 == 0 and "good" or "bad",
        }
      end
    ))
    says(model, "day is left out, as it seems to hold dates")
    says(model, 'steel has both "SOFT" and "soft"')
    says(model, 'grade has both "good" and "good."')
  end)

  it("may share a heading, also in a frame", function()
    local _, read = helper.notes(lectern.frame, helper.file("a,a,y\n1,2,3\n"))
    assert.same({ "a", "a_2", "y" }, read:names())
    assert.equal(2, read[1].a_2)
  end)

  local content = table_of("id,name,ticket,steel,load,gaps,same,sag", 60, function(rng, row)
    local load, steel = rng:uniform(1, 9), ({ "A", "NA", "" })[row % 3 + 1]
    local ticket = (row % 4 == 0 and "PC " or "") .. rng:integer(100000)
    return {
      row,
      "n" .. row,
      ticket,
      steel,
      load,
      row % 2 == 0 and "-" or rng:normal(),
      1,
      load * (row % 3 + 1),
    }
  end)

  it("include text and columns with gaps, but not identifiers, and no row is lost", function()
    local model = fit(content)
    assert.same({ "steel=", "steel=A", "steel=NA", "load", "gaps" }, model.input_names)
    assert.is_true(#model.predictions == 60 and model.errors[1].network < 0.4 * model.errors[1].linear)
    for _, words in ipairs {
      "id is left out, as it counts",
      "name is left out",
      "ticket is left out",
      "same is left out",
      "gaps is missing in 30 rows",
    } do
      says(model, words)
    end
  end)

  it("follow the options", function()
    assert.same({ "id", "load" }, quick(content, { inputs = "id,load" }).input_names)
    assert.same({ "load", "gaps" }, quick(content, { ignore = "1-4" }).input_names)
    assert.same({ "load", "same=1" }, quick(content, { inputs = "load", one_hot = "same" }).input_names)
    refuses("chosen twice", quick, content, { inputs = "load", ignore = "load" })
    refuses("is for a file or a frame", lectern.fit, helper.trainer().data, { ignore = 1 })
  end)

  it("need no logarithm", function()
    local function error_with(transform)
      return fit(table_of("x,y", 60, function(rng)
        local y = rng:uniform(0, 6)
        return { transform(10 ^ -y), y + rng:normal(0, 0.02) }
      end)).errors[1].network
    end
    assert.is_true(error_with(tonumber) < 2 * error_with(math.log))
  end)

  it("may mark their gaps with a number far from the rest", function()
    local function with_gap(gap)
      return table_of(
        "a,y",
        40,
        function(rng, row)
          return { row % 9 == 0 and gap or rng:normal(), row % 7 == 0 and gap or rng:normal() }
        end
      )
    end
    local model = quick(with_gap(-999))
    says(model, "y has -999 in 5 rows")
    assert.equal(helper.csv(quick(with_gap("")).predictions), helper.csv(model.predictions))
    assert.same({ 6, 8 }, { model.predictions[6].row, model.predictions[7].row })
    assert.equal(40, #quick(with_gap(-999), { missing = "NA" }).predictions)
  end)

  it("are called out if one gives the target away", function()
    local function with_noise(sd)
      return fit(table_of("a,copy,y", 100, function(rng)
        local a = rng:normal()
        local y = a + rng:normal()
        return { a, math.exp(y + rng:normal(0, sd)), y }
      end))
    end
    says(with_noise(0), "copy alone gives the target away")
    helper.lacks(with_noise(0.5).report, "away")
  end)
end)

describe("the reported error", function()
  it("is said to hold for the same subjects only, if the model leans on their names", function()
    local content = table_of("patient,a,y", 200, function(rng)
      local patient = rng:integer(30)
      return { "P" .. patient, rng:normal(), lectern.rng(patient):normal() + rng:normal(0, 0.3) }
    end)
    says(fit(content), "The model leans on patient")
    helper.lacks(fit(content, { group = "patient" }).report, "leans")
  end)

  it("is not said to have found nothing where the linear model has", function()
    local model = fit(
      table_of("a,b,y", 60, function(rng)
        local a = rng:normal()
        return { a, rng:normal(), a + rng:normal(0, 0.1) }
      end),
      { stop = "li-peng", epochs = 1, rate = 1e-6 }
    )
    says(model, "no better than a linear model")
    helper.lacks(model.report, "nothing")
  end)

  it("has no row's target behind that row's prediction", function()
    for _, task in ipairs { "numbers", "classes" } do
      local function predicted(changed)
        local content = table_of("a,b,y", 60, function(rng, row)
          local a = rng:normal()
          local y = a + rng:normal(0, 0.5) > 0 and 1 or 0
          return { a, rng:normal(), row == changed and 1 - y or y }
        end)
        return fit(content, { task = task, epochs = 20 }).predictions:column(
          task == "classes" and "probability" or "predicted"
        )
      end
      local before, after = predicted(), predicted(17)
      assert.equal(before[17], after[17])
      assert.is_true(#lists.filter(before, function(value, row) return value ~= after[row] end) > 45)
    end
  end)

  it("is no better than the mean's on noise, also with each row repeated", function()
    for _, copies in ipairs { 1, 4 } do
      local model = fit(table_of("a,b,c,y", 40 * copies, function(_, row)
        local rng = lectern.rng(row % 40)
        return { rng:normal(), rng:normal(), rng:normal(), rng:normal() }
      end))
      assert.is_true(model.errors[1].network > 0.97 * model.errors[1].baseline)
      says(model, "no better than always guessing the mean")
    end
  end)

  it("is not called a success where a few rows of noise happen to fit", function()
    local lucky = 0
    for seed = 1, 12 do
      local model = fit(
        table_of(
          "a,b,c,d,y",
          80,
          function(_, row) return lectern.rng(seed):split(row % 20):array(5):totable() end
        )
      )
      if model.errors[1].network < 0.97 * model.errors[1].baseline then
        lucky = lucky + 1
        says(model, "its lead may be luck")
      end
    end
    assert.is_true(lucky > 0)
  end)

  -- Ten readings of each subject, whose own level has nothing to do with its inputs.
  local subjects = table_of("subject,age,size,score", 200, function(rng, row)
    local own = lectern.rng((row - 1) // 10)
    return {
      (row - 1) // 10,
      own:normal() + rng:normal(0, 0.01),
      own:normal() + rng:normal(0, 0.01),
      own:normal() + rng:normal(0, 0.1),
    }
  end)

  it("is also given for whole stretches, where neighbours are alike", function()
    local model = fit(subjects)
    assert.is_true(model.errors[1].network < 0.25 and model.errors[1].stretches > 0.7)
    says(model, "that holds for new subjects")
  end)

  it("is that on new subjects, if a column names them", function()
    local model = fit(subjects, { group = "subject" })
    assert.same({ "age", "size" }, model.input_names)
    assert.is_true(model.errors[1].network > 0.7 and not model.errors[1].stretches)
  end)

  it("has no second figure for a file that is only sorted by its target", function()
    local rows = lectern.frame(helper.file(table_of("a,b,y", 200, function(rng)
      local a = rng:normal()
      return { a, rng:normal(), a + rng:normal(0, 0.3) }
    end)))
    assert.is_nil(lectern.fit(rows:sort("y"), { epochs = 2 }).errors[1].stretches)
    local classes = rows:with("y", function(row) return row.y > 0 end):sort("y")
    assert.is_nil(lectern.fit(classes, { epochs = 2 }).errors[1].stretches)
  end)
end)

describe("public tables", function()
  if not helper.public_data then
    return pending("set LECTERN_PUBLIC_DATA")
  end
  local peers = lectern.frame(helper.public_data .. "/tabular/peers.tsv")
  for _, name in ipairs { "glass", "cylinder_bands", "meats", "servo" } do
    it("are fitted better than by CatBoost: " .. name, function()
      local parts = { {}, {} }
      for i, row in ipairs(lectern.frame(("%s/tabular/%s.csv"):format(helper.public_data, name))) do
        table.insert(parts[i % 5 == 0 and 2 or 1], row)
      end
      local names = lectern.frame(("%s/tabular/%s.csv"):format(helper.public_data, name)):names()
      local model, sum, target = lectern.fit(lectern.frame(parts[1], names), { seed = 1 }), 0, names[#names]
      for _, row in
        ipairs(helper.quietly(model.apply, model, helper.file(helper.csv(lectern.frame(parts[2], names)))))
      do
        sum = sum
          + (
            model.classes and -math.log(row["probability_" .. row[target]])
            or (row[target] - row["predicted_" .. target]) ^ 2
          )
      end
      local error = model.classes and sum / #parts[2] or math.sqrt(sum / #parts[2])
      assert.is_true(
        error < (name == "meats" and 0.25 or 1) * peers:where({ table = name })[1].catboost,
        error
      )
    end)
  end
end)

describe("a table as a spreadsheet on the continent saves it", function()
  it("is not split at its decimal commas where numbers have units", function()
    for _, unit in ipairs { "€", "%", "kg" } do
      for _, form in ipairs { { ";", "price|amount\n" }, { "\t", "price|amount\n" }, { ";", "" } } do
        local content = form[2] .. "3,59 U|5,66\n6,48 U|5,67\n1,5 U|2,5\n"
        local rows = lectern.frame(helper.file((content:gsub("[U|]", { U = unit, ["|"] = form[1] }))))
        local names = rows:names()
        assert.same({ 2, "1,5 " .. unit, 2.5 }, { #names, rows[#rows][names[1]], rows[#rows][names[2]] })
      end
    end
  end)

  it("is told from tables that only look like one", function()
    for content, first in pairs {
      ["5.1,3.5,1;2\n4.9,3.0,3;4\n"] = { column1 = 5.1, column2 = 3.5, column3 = "1;2" },
      ["Sample ID\tage\nPlot 1\t2\nPlot 2\t3\n"] = { ["Sample ID"] = "Plot 1", age = 2 },
      ["a b\tc\n1 2\t3\n4 5\t6\n"] = { a = 1, b = 2, c = 3 },
      ["Series 3, May\na;b\n1,5;2\n3,5;4\n"] = { a = 1.5, b = 2 },
    } do
      assert.same(first, lectern.frame(helper.file(content))[1])
    end
  end)

  it("has a gap for an error in any language", function()
    for _, delimiter in ipairs { ";", " " } do
      local content = ("a;b\n1;1\n#ZAHL!;2\n#N/D;3\n#NOM?;4\n2;5\n"):gsub(";", delimiter)
      local rows = lectern.frame(helper.file(content))
      assert.same({ 5, { 1, 5 } }, { #rows, rows:where(function(row) return row.a end):column("b") })
    end
  end)

  it("gives a frame numbers from quotes, if the decimal mark is given", function()
    local path = helper.file('a,b\n"2,5",1\n"3,25",2\n')
    assert.same({ 2.5, 3.25 }, lectern.frame(path, { decimal = "," }):column("a"))
    assert.same({ "2,5", "3,25" }, lectern.frame(path):column("a"))
  end)
end)

describe("a file's frame", function()
  it("keeps an identifier that is too long for a number", function()
    local rows = lectern.frame(helper.file("id,x\n12345678901234567891,100000000000000000000\n"))
    assert.same({ id = "12345678901234567891", x = 1e20 }, rows[1])
  end)

  it("gives the file's dataset, with its dates and without its row names", function()
    local path = helper.file(",day,x,y\n1,2024-09-10,2,3\n2,2024-01-15,4,5\n3,2025-02-01,6,8\n")
    local expected, found = lectern.read(path), lectern.frame(path):dataset()
    assert.same({ "day", "x" }, found.input_names)
    assert.same(expected:inputs():totable(), found:inputs():totable())
  end)
end)

describe("with decimal commas", function()
  it("a frame's long whole numbers stay exact", function()
    local ids =
      lectern.frame(helper.file("id;x\n9007199254740993;1,5\n12345678901234567890;2,5\n")):column("id")
    assert.same({ 9007199254740993, "12345678901234567890" }, ids)
  end)

  it("one column is not taken for two under a title", function()
    local path = helper.file("weight\n1,5\n2,5\n3,25\n")
    helper.refuses('give decimal = "," or delimiter = ","', lectern.frame, path)
    assert.same({ 1.5, 2.5, 3.25 }, lectern.frame(path, { decimal = "," }):column("weight"))
    assert.equal(2, #helper.quietly(lectern.frame, path, { delimiter = "," }):names())
  end)
end)

describe("a row with a stray input", function()
  it("sends no network far beyond the targets", function()
    local model = fit(table_of("a,b,c,y", 300, function(rng)
      local size = rng:normal()
      return { size, size + rng:normal(0, 0.05), size + rng:normal(0, 0.05), math.sin(3 * size) }
    end))
    local strays = lectern.rng(1):array(200, 3) * 30
    for _, member in ipairs(model._members) do
      if member.network and member.network.layers[3] then
        local predictions = require("lectern.fit.member").predict(member, strays)
        assert.is_true(predictions:min() > -1.501 and predictions:max() < 1.501)
      end
    end
  end)
end)
