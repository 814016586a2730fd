local helper = require("helper")
local lectern = require("lectern")

local contains, output = helper.contains, helper.output
local DRAW = "print(lectern.rng():uniform(), math.random())"

describe("the program", function()
  it("runs scripts, -e, -l and standard input, with arg as in lua", function()
    local folder = helper
      .file("\u{FEFF}#!/usr/bin/env lectern\nprint(arg[0], arg[-1], answer, ...)", "s.lua")
      :match("(.*)/")
    helper.write(folder .. "/mine.lua", "return 42")
    assert.equal(
      "1\ns.lua\tanswer=mine\t42\ta\t-e\n",
      output({ "-e", "print(1)", "-l", "answer=mine", "s.lua", "a", "-e" }, { folder = folder })
    )
    assert.equal("x\n", output({ "-", "x" }, { input = "print(...)" }))
    assert.equal(
      "42\n",
      output({ "-e", "print((require 'mine'))" }, { environment = { "LUA_PATH=" .. folder .. "/?.lua" } })
    )
  end)

  it("is the same at each launch, and changes with --seed", function()
    assert.equal(output { "-e", DRAW }, output { "--seed=0", "-e", DRAW })
    local first, other = output { "-e", DRAW }, output { "--seed", "-1", "-e", DRAW }
    assert.is_true(
      first:match("^%S+") ~= other:match("^%S+") and first:match("%S+\n") ~= other:match("%S+\n")
    )
  end)

  it("shows its kernel, and takes another from LECTERN_KERNEL", function()
    contains(output { "--version" }, lectern.kernel .. " kernel")
    contains(output({ "--version" }, { environment = { "LECTERN_KERNEL=portable" } }), "portable kernel")
    contains(
      helper.lectern({ "--version" }, { environment = { "LECTERN_KERNEL=mmx" } }).errors,
      "runs only these:"
    )
  end)

  it("fails with the user's line, and none of its own", function()
    local result = helper.lectern {
      helper.file("local function f()\n  return lectern.plot { colour = 1 }\nend\nf()", "s.lua"),
    }
    assert.same({ "", "exited with status 1" }, { result.output, result.fate })
    contains(result.errors, 's.lua:2: plot: unknown option "colour"')
    contains(result.errors, "s.lua:4")
    helper.lacks(result.errors, "lua/lectern")
    contains(helper.lectern({ "-e", "error { code = 7 }" }).errors, "{ code = 7 }")
    contains(helper.lectern({ "-e", "error { lectern.fit }" }).errors, "{ function lectern.fit }")
  end)

  it("lists the flags that it shares with scripts, as they do", function()
    local usage = output { "--help" }
    local script_usage = output { helper.file("lectern.options {}"), "--help" }
    for _, flag in ipairs { "--seed N", "--workers N", "--shard I/N", "--slurm N", "--sbatch OPTIONS" } do
      contains(usage, "\n  " .. flag .. " ")
      contains(script_usage, flag:match("%S+"))
    end
  end)

  it(
    "fails if its output is lost",
    function()
      contains(
        helper.run({ "sh", "-c", '"$0" -e "print(1)" > /dev/full', helper.program }).errors,
        "cannot write to standard output"
      )
    end
  )

  it("names mistakes on the command line", function()
    for words, message in pairs {
      ["--sed 1"] = 'did you mean "--seed"?',
      ["--workers 0"] = "--workers must be a whole number, 1 or more",
      ["-e"] = "-e needs a value",
      ["lange-manner"] = 'did you mean "lange-maenner"?',
      ["absent.lua"] = "No such file or directory",
      ["lange-maenner --sizes 20,0"] = '--sizes must be a whole number, 1 or more, not "0"',
      ["lange-maenner --order sorted"] = '--order cannot be "sorted"',
      ["lange-maenner --rate -1"] = "--rate must be a number above 0",
    } do
      local result = helper.run { "sh", "-c", '"$0" ' .. words, helper.program }
      contains(result.errors, message)
      assert.equal("exited with status 2", result.fate)
    end
  end)

  it("warns of a flag that a script will never read", function()
    contains(
      select(2, output { helper.file("-- no arg here\nprint(1)"), "--seed", "3" }),
      "never reads its arguments"
    )
    local script = helper.file(
      'local o = lectern.options { { "n", { 1 }, "" }, { "fast", false, "" } }; print(o.n[2], o.fast); '
        .. DRAW
    )
    local printed, errors = output { script, "--seed", "3", "--n", "5,2^4" }
    assert.same({ "16\tfalse\n" .. output { "--seed", "3", "-e", DRAW }, "" }, { printed, errors })
  end)

  it("lists its protocols, each with --help, and copies one without overwriting", function()
    for name in output({ "--list" }):gmatch("(%S+) +%u[^\n]+") do
      if not name:find("^lesson") then
        contains(output { name, "--help" }, "--workers")
      end
    end
    local place = { folder = helper.folder() }
    output({ "--copy", "li-peng" }, place)
    assert.equal(
      helper.read(helper.source .. "/examples/li-peng.lua"),
      helper.read(place.folder .. "/li-peng.lua")
    )
    contains(helper.lectern({ "--copy", "li-peng" }, place).errors, "already here")
  end)
end)

describe("stock Lua", function()
  if helper.sanitized then
    return pending("cannot load a module that was built with the sanitizers")
  end
  local folder = helper.folder()
  helper.run { "ln", "-s", helper.program:match("(.*)/") .. "/.libs", folder .. "/lectern" }
  local environment =
    { ("LUA_PATH=%s/lua/?.lua;;"):format(helper.source), ("LUA_CPATH=%s/?.so;;"):format(folder) }
  local lua = os.getenv("LUA") or "lua5.4"

  it("loads the module, and gets the same numbers", function()
    local code = 'lectern = require "lectern"; print(lectern.sweep { repeats = 2, store = "s.db", run = function() return { x = math.random() } end }); '
      .. DRAW
    assert.equal(output { "-e", code }, helper.run({ lua, "-e", code }, { environment = environment }).output)
  end)

  it("has help, though only the program has protocols", function()
    local code = 'require("lectern").help("rho_monitor")'
    assert.equal(output { "-e", code }, helper.run({ lua, "-e", code }, { environment = environment }).output)
    contains(output { "-e", 'help "critical-size"' }, "lectern critical-size --help")
  end)

  it("can interrupt training and go on", function()
    local code = [[
      local lectern = require "lectern"
      local trainer = lectern.trainer { network = lectern.network { layers = { 2, 1 } }, data = lectern.teacher { layers = { 2, 1 } }, rate = 0.01 }
      local signal = io.popen("sleep 0.2; kill -INT $PPID")
      print(pcall(trainer.run, trainer, { updates = 1e15 }))
      local before = trainer.updates
      trainer:step()
      print(before > 0, trainer.updates - before, signal:close())]]
    assert.is_truthy(
      helper.run({ lua, "-e", code }, { environment = environment }).output:find("interrupted!?\ntrue\t1\t")
    )
  end)
end)

describe("under a German locale", function()
  local locales = helper.folder()
  if helper.run({ "localedef", "-i", "de_DE", "-f", "UTF-8", locales .. "/de_DE.UTF-8" }).fate then
    return pending("needs the package locales")
  end

  it("results and files are the same, even if the script sets it", function()
    local script = helper.file(
      [[
      assert(not arg[1] or os.setlocale("") and tostring(0.5) == "0,5")
      local results = lectern.sweep { grid = { Rate = lectern.range(0.1, 0.3, 0.1), kind = { "b", "B", "a" } }, store = "s.db", run = function(cell)
        return { Z = cell.Rate / 3, a = math.random() }
      end }
      results:write("frame.csv")
      local data = lectern.read("frame.csv", { one_hot = true })
      local net = lectern.network { layers = { 6, 1 } }
      net:save("net.json")
      lectern.load("net.json"):save("again.json")
      results:sort("kind"):plot({ x = "Rate", y = "Z", by = "kind", width = "8.5cm" }):save("figure.svg", "figure.gp")
      print(results:sort("kind"), lectern.frame("frame.csv"):summarize { quantiles = { 0.025 } }, data:frame():format { digits = 17 })]]
    )
    local function run(environment, ...)
      local folder = helper.folder()
      local files = { output({ script, ... }, { folder = folder, environment = environment }) }
      for _, name in ipairs { "frame.csv", "net.json", "again.json", "figure.svg", "figure.gp" } do
        files[name] = helper.read(folder .. "/" .. name)
      end
      return files
    end
    local expected, german = run { "LC_ALL=C" }, { "LOCPATH=" .. locales, "LC_ALL=de_DE.UTF-8" }
    assert.same(expected, run(german))
    assert.same(expected, run(german, "set"))
  end)
end)
