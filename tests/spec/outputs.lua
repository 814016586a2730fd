local helper = require("helper")
local lectern = require("lectern")

local contains, refuses = helper.contains, helper.refuses

local teacher = lectern.teacher { layers = { 2, 1 }, noise_sd = 0.1, seed = 1 }
local data = teacher:sample(20)
local frame = lectern.frame { { n = 1, error = 0.5 }, { n = 2, error = 0.25 } }
local figure = frame:plot { x = "n" }

local function shell(command, folder)
  assert(not helper.run({ "sh", "-c", command }, { folder = folder }).fate)
end

describe("an output", function()
  local net, trainer, array = teacher.network, helper.trainer(), lectern.array { 1, 2 }
  local model = lectern.fit(data, { epochs = 2 })
  local writers = {
    { "table", "a.csv", frame.write, frame },
    { "table", "b.csv", data.write, data },
    { "table", "c.train", data.write, data },
    { "network", "d.json", net.save, net },
    { "trainer", "e.json", trainer.save, trainer },
    { "model", "f.json", model.save, model },
    { "array", "g.npy", array.save, array },
  }
  for _, format in ipairs { "pdf", "png", "svg", "eps", "tex", "gp" } do
    table.insert(writers, { format, "h." .. format, figure.save, figure })
  end

  it("replaces a file of its own kind and no other, also through a link", function()
    local folder = helper.folder()
    local kinds = { ["s.db"] = "store", ["x.lua"] = "script", ["o.json"] = "json", ["t.gz"] = "binary" }
    lectern.sweep { store = folder .. "/s.db", run = function() return { v = 1 } end }
    helper.write(folder .. "/x.lua", "print(1)\n")
    helper.write(folder .. "/o.json", '{"kind": "network"}')
    shell("echo a,b | gzip > t.gz", folder)
    for _, writer in ipairs(writers) do
      local kind, name, write, object = table.unpack(writer)
      write(object, folder .. "/" .. name)
      write(object, folder .. "/" .. name)
      kinds[name] = kind
    end
    for old, old_kind in pairs(kinds) do
      local links, bytes = helper.folder(), helper.read(folder .. "/" .. old)
      shell(
        ("for name in a.csv b.csv c.train d.json e.json f.json g.npy h.pdf h.png h.svg h.eps h.tex h.gp; do ln -s %s/%s $name; done"):format(
          folder,
          old
        ),
        links
      )
      for _, writer in ipairs(writers) do
        local kind, name, write, object = table.unpack(writer)
        if kind ~= old_kind then
          refuses("will not replace", write, object, links .. "/" .. name)
        end
      end
      assert.equal(bytes, helper.read(folder .. "/" .. old))
    end
  end)

  it("leaves a LaTeX document alone, and writes no half of a figure", function()
    local path = helper.file("\\documentclass{article}\n", "paper.tex")
    refuses("which is a table or other text", figure.save, figure, path)
    assert.same({ "paper.tex" }, helper.files_in(path:match("^(.*)/")))
  end)

  it("replaces an empty file, and a network that another program has rearranged", function()
    local rearranged = ('{"notes": "%s", "kind": "network", "format": "lectern"}'):format(("x"):rep(5000))
    for _, content in ipairs { "", rearranged } do
      local path = helper.file(content)
      net:save(path)
      assert.equal(helper.bits(net), helper.bits(lectern.load(path)))
    end
  end)

  it("replaces a table that the script has read only to save it back", function()
    for _, read in ipairs { lectern.read, lectern.frame } do
      local path = helper.file("a,b\n1,2\n3,5\n", "t.csv")
      local loaded = read(path)
      refuses("a table that this script has read", frame.write, frame, (path:gsub("t.csv$", "./t.csv")))
      refuses("a table that this script has read", lectern.export, path:match("^(.*)/"), { t = frame })
      loaded:write(path)
      assert.equal("a,b\n1,2\n3,5\n", helper.read(path))
    end
    local path = helper.file("a\n1\n")
    lectern.frame(path):with("b", function() return 2 end):write(path)
    assert.equal("a,b\n1,2\n", helper.read(path))
  end)
end)

describe("a command", function()
  -- It must fail before it prints anything, and leave the files as they were.
  local function refused(words, arguments, setup)
    local folder = helper.folder()
    data:write(folder .. "/data.csv")
    shell(setup or "true", folder)
    local function state()
      return helper.run({ "sh", "-c", "find -type f | sort | xargs cksum" }, { folder = folder }).output
    end
    local before = state()
    local result = helper.lectern(arguments, { folder = folder })
    contains(result.errors, words)
    assert.same({ "", before, true }, { result.output, state(), result.fate ~= nil })
  end

  it("never replaces its input, by any name", function()
    local words = "which is also an input"
    refused(words, { "fit", "predictions.csv", "--out", "." }, "mv data.csv predictions.csv")
    refused(words, { "fit", "data.csv", "--save", "fit/../data.csv" })
    refused(words, { "fit", "data.csv" }, "mkdir fit; ln data.csv fit/errors.csv")
    refused(words, { "fit", "data.csv" }, "mkdir fit; ln -s ../data.csv fit/learning.png")
  end)

  it("never replaces another table, or one output with another", function()
    refused(
      "will not replace other.csv",
      { "fit", "data.csv", "--save", "other.csv" },
      "cp data.csv other.csv"
    )
    refused("also another output", { "fit", "data.csv", "--save", "./fit/errors.csv" })
    local words = "not a table that this command writes"
    refused(words, { "fit", "data.csv", "--out", "." }, "cp data.csv errors.csv")
    for _, name in ipairs { "lange-maenner", "li-peng", "critical-size", "stopping-rules" } do
      refused(words, { name, "--quick", "--out", "." }, "cp data.csv summary.csv")
    end
    refused(words, { "saad-solla", "--quick", "--out", "." }, "cp data.csv theory.csv")
  end)

  it("finds a path that cannot be written before the work", function()
    refused("cannot write no/m.json: No such file", { "fit", "data.csv", "--save", "no/m.json" })
    refused("cannot write fit/errors.csv: Is a directory", { "fit", "data.csv" }, "mkdir -p fit/errors.csv")
  end)

  it("runs twice, and does not then take its own table for an output", function()
    local folder = helper.folder()
    data:write(folder .. "/data.csv")
    for _ = 1, 2 do
      helper.output({ "fit", "data.csv", "--epochs", "2", "--save", "m.json" }, { folder = folder })
    end
    local piped = helper.run(
      { "sh", "-c", '"$0" fit - < fit/predictions.csv', helper.program },
      { folder = folder }
    )
    contains(piped.errors, "which is also an input")
  end)
end)
