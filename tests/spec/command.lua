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

  it("fails if its output is lost", function()
    local OUTPUT, FULL = "cannot write to standard output", "cannot write to /dev/full"
    for code, message in pairs {
      ["print(1)"] = OUTPUT,
      ["io.write(1) os.exit(0)"] = OUTPUT,
      ["print(1) os.exit(true, true)"] = OUTPUT,
      ["lectern.sweep { run = function() print(1) end }"] = OUTPUT,
      ["io.open('/dev/full', 'w'):write(1)"] = FULL .. ": No space left on device",
      ["io.open('/dev/full', 'w'):write(1) collectgarbage()"] = FULL,
      ["io.open('/dev/full', 'w'):write(('x'):rep(1 << 16)) os.exit()"] = FULL,
      ["local file <close> = io.open('/dev/full', 'a'):write(1)"] = FULL,
      ["io.output('/dev/full') io.write(1)"] = FULL,
      ["lectern.sweep { run = function() io.open('/dev/full', 'w'):write(1) end }"] = FULL,
    } do
      local result = helper.run { "sh", "-c", '"$0" -e "$1" > /dev/full', helper.program, code }
      contains(result.errors, message)
      assert.equal("exited with status 1", result.fate)
    end
    output { "-e", "assert(not io.open('/dev/full', 'w'):write(1):close()); io.open('.'):read()" }
  end)

  it("fails at the limit on file size, and leaves no draft", function()
    for code, expected in pairs {
      ["lectern.teacher { layers = { 8, 1 } }:sample(999):write('x')"] = { "x: File too large", {} },
      ["local f = io.open('x', 'w') f:write(('x'):rep(9999)) f:close()"] = { "limit on file size", { "x" } },
    } do
      local place = { folder = helper.folder() }
      local result = helper.run({ "sh", "-c", 'ulimit -f 1; "$0" -e "$1"', helper.program, code }, place)
      contains(result.errors, expected[1])
      assert.same({ "exited with status 1", expected[2] }, { result.fate, helper.files_in(place.folder) })
    end
  end)

  it("runs the text that LECTERN_SCRIPT names, under the script's own name", function()
    local copy = helper.file('print(arg[0], require("lectern.base.settings").script:sub(1, 5))\nerror("old")')
    local place = { folder = helper.folder(), environment = { "LECTERN_SCRIPT=" .. copy } }
    helper.write(place.folder .. "/edited.lua", "print(1)\nprint(2)")
    for _, name in ipairs { "edited.lua", "removed.lua" } do
      local result = helper.lectern({ name }, place)
      assert.equal(name .. "\tprint\n", result.output)
      contains(result.errors, name .. ':2:  error("old")')
    end
    os.remove(copy)
    contains(helper.lectern({ "edited.lua" }, place).errors, "which LECTERN_SCRIPT names")
  end)

  it("does not take a script's own error for a signal's", function()
    for _, message in ipairs { "the solver terminated", "its log ends:\nlectern: interrupted" } do
      contains(helper.lectern({ "-e", ("error(%q)"):format(message) }).errors, message)
    end
  end)

  it("names mistakes on the command line", function()
    for words, message in pairs {
      ["--sed 1"] = 'did you mean "--seed"?',
      ["--workers 0"] = "--workers must be a whole number, 1 or more",
      ["-e"] = "-e needs a value",
      ["lange-manner"] = 'did you mean "lange-maenner"?',
      ["absent.lua"] = "No such file or directory",
      ["lange-maenner --sizes 20,0"] = '--sizes must be a whole number, 1 or more, not "0"',
      ["lange-maenner --order sorted"] = '--order cannot be "sorted"',
      ["--seed 1 --seed 2 -e ''"] = "--seed is given twice",
      ["--workers 1 lange-maenner --workers=2"] = "--workers is given twice",
      ["lange-maenner --rate 1 --rate 2"] = "--rate is given twice",
      ["lange-maenner --quick --quick"] = "--quick is given twice",
      ["lange-maenner --seed"] = "--seed needs a value",
      ["--shard 1/2 lange-maenner --slurm 2"] = "--shard and --slurm cannot go together",
      ["--sbatch --time=5 -e ''"] = "--sbatch needs --slurm",
      ["fit absent.csv --slurm 2"] = "--slurm divides a sweep, and fit runs none",
      ["--shard 1/2 -e 'x = 1'"] = "--shard divides a sweep",
      ["--shard 1/2 -e 'os.exit(0)'"] = "--shard divides a sweep",
      ["lange-maenner --rate -1"] = "--rate must be a number above 0",
    } do
      local result = helper.run { "sh", "-c", '"$0" ' .. words, helper.program }
      contains(result.errors, message)
      assert.equal("exited with status 2", result.fate)
    end
  end)

  it("applies its flags after a script's name before the script starts, and once", function()
    local SHOW = DRAW
      .. '; local s = package.loaded["lectern.base.settings"]; print(s.workers, #s.sbatch); s.divided = "sweep"; '
    local flags = { "--seed", "3", "--workers=5", "--slurm", "2", "--sbatch", "--time=5", "--sbatch=-pa" }
    local function run(source) return output { helper.file(source), table.unpack(flags) } end
    local expected = output { "--seed", "3", "-e", DRAW .. "; print(5, 2); " .. DRAW }
    assert.equal(expected, run(SHOW .. DRAW))
    assert.equal(expected, run(SHOW .. "lectern.options {}; " .. DRAW))
    assert.equal(expected, run("lectern.seed(9); lectern.options {}; " .. SHOW .. DRAW))
    assert.equal(expected, run("local t = { seed = 1 }; assert(arg[1]:sub(3) == 'seed'); " .. SHOW .. DRAW))
  end)

  it("leaves a flag to a script that has one of that name", function()
    local unseeded = output { "-e", DRAW }
    for _, source in ipairs {
      'assert(arg[1] == "--seed" and arg[3] == "--shard"); ',
      'local o = { [arg[1]:match("^%-%-(%a+)")] = arg[2] }; assert(o.seed and not o.shard); ',
      'local p = require("argparse")(); p:option("--seed"); p:option("--shard"); p:parse(); ',
    } do
      assert.equal(unseeded, output { helper.file(source .. DRAW), "--seed", "3", "--shard", "b" })
    end
    local script = helper.file('print(lectern.options { { "shard", nil, "", type = "share" } }.shard[2])')
    assert.equal("4\n", output { script, "--shard", "1/4" })
  end)

  it("refuses a flag that nothing will take, before the work if it can tell", function()
    for _, case in ipairs {
      { "print(1) -- no arg here", "--rate", "", "never reads its arguments, so it cannot take --rate" },
      { "print(1) -- no sweep here", "--slurm", "", "runs none" },
      { "print(1) if false then lectern.sweep {} end", "--slurm", "1\n", "runs none" },
    } do
      local result = helper.lectern { helper.file(case[1]), case[2], "2" }
      assert.same({ case[3], "exited with status 2" }, { result.output, result.fate })
      contains(result.errors, case[4])
    end
    local script = helper.file('lectern.sweep { store = "s.db", repeats = 2, run = function() end }')
    contains(select(2, output { script, "--shard", "1/2" }), "shard 1/2 is in")
  end)

  it("gives a script its options", function()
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

  it("uses the results that the program has stored", function()
    local code = 'require("lectern").sweep { store = "s.db", run = function() print("computed") end }'
    local place = { folder = helper.folder(), environment = environment }
    assert.equal("computed\n", helper.output({ "-e", code }, { folder = place.folder }))
    contains(helper.run({ lua, "-e", code }, place).errors, "its one run is already there")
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

describe("the library's compiled copies", function()
  -- A copy of the program, and what gives its complaint about a bad call.
  local function moved_program()
    local folder = helper.folder()
    local built = helper.program:match("(.*)/")
    helper.run { "cp", "-RL", helper.program, built .. "/lua", built .. "/compiled", folder }
    local function complaint()
      return helper.run({ folder .. "/lectern", "-e", "lectern.range('a', 2)" }).errors
    end
    return folder, complaint
  end

  local function replace(path, old, new)
    helper.write(path, (helper.read(path):gsub("^(.*)" .. old, "%1" .. new)))
  end

  it("are used wherever the program is moved, and errors still name the user's line", function()
    local folder, complaint = moved_program()
    replace(folder .. "/compiled/lectern.base.lists", "\x8drange: first", "\x8drange: FIRST")
    contains(complaint(), ":1: range: FIRST")
  end)

  it("give way to a module that has been edited", function()
    local folder, complaint = moved_program()
    replace(folder .. "/lua/lectern/base/lists.lua", '"range: first', '"range: start')
    contains(complaint(), ":1: range: start")
  end)

  it("may be cut short or missing", function()
    local folder, complaint = moved_program()
    local copy = folder .. "/compiled/lectern.base.lists"
    helper.write(copy, helper.read(copy):sub(1, -100))
    os.remove(folder .. "/compiled/lectern.frame")
    contains(complaint(), ":1: range: first")
  end)
end)
