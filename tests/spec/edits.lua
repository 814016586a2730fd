-- A property: whatever has been edited, killed or sharded, a sweep with a store gives what one without gives.
local helper = require("helper")
local lectern = require("lectern")

local SEEDS, STEPS = 4, 30

-- Each <name> is a setting that an edit may change.
local FILES = {
  ["script.lua"] = [[
local tools = require "tools"
local SCALE = <scale> -- <comment>
OFFSET = <offset>
local above = lectern.read "above.csv"
function lectern.stop.extra() return <extra> end
lectern.sweep {
  grid = { kind = { "a", "b" }, n = lectern.range(1, <size>) }, repeats = <repeats>, store = arg[1],
  run = function(cell)
    if os.getenv("SLURM_KILL") == cell.kind .. cell.n then
      os.execute("kill -KILL $SLURM_SCRIPT_ID")
    end
    return {
      own = SCALE * cell.n + <body> + lectern.stop.extra(),
      tools = tools.get(),
      above = above:row(1)[1],
      model = require(cell.kind)(),
      table = cell.n == 2 and lectern.frame(cell.kind .. ".csv")[1].x or 0,
      variable = cell.n == 1 and os.getenv("VARIANT") or "",
      draw = math.random(),
    }
  end,
}:write(arg[1] and "stored.csv" or "fresh.csv")
]],
  ["tools.lua"] = "local value = <tool>\nreturn { get = function() return value end }",
  ["a.lua"] = "return function() return <a> + OFFSET end",
  ["b.lua"] = "return function() return <b> + dofile('inner.lua') end",
  ["inner.lua"] = "return <inner> -- <comment>",
  ["above.csv"] = "x,y\n<above>,1\n5,2\n6,4\n",
  ["a.csv"] = "x\n<table_a>\n",
  ["b.csv"] = "x\n<table_b>\n",
}

local NAMES = { "variant", "seed" }
for name in
  table.concat({ FILES["script.lua"], "<tool><a><b><inner><above><table_a><table_b>" }):gmatch("<([%a_]+)>")
do
  table.insert(NAMES, name)
end

describe("stored results equal fresh ones", function()
  for seed = 1, SEEDS do
    it("through random edits, kills and shards, with seed " .. seed, function()
      local rng, folder, settings, reused = lectern.rng(seed), helper.folder(), {}, 0
      for _, name in ipairs(NAMES) do
        settings[name] = 2
      end

      -- Variables that start with SLURM are no inputs of a cell, so they can tell it to kill the script.
      local function run(flags, store, victim)
        local command = ('SLURM_SCRIPT_ID=$$ exec "$0" --seed %d %s script.lua %s'):format(
          settings.seed,
          flags,
          store
        )
        return helper.run({ "sh", "-c", command, helper.program }, {
          folder = folder,
          environment = { "VARIANT=" .. settings.variant, "SLURM_KILL=" .. (victim or "") },
        })
      end

      for step = 1, STEPS do
        settings[NAMES[rng:integer(#NAMES)]] = rng:integer(3)
        for name, content in pairs(FILES) do
          helper.write(folder .. "/" .. name, (content:gsub("<([%a_]+)>", settings)))
        end
        local action = rng:integer(5)
        local victim = rng:integer(2) == 1 and ({ "a", "b" })[rng:integer(2)] .. rng:integer(2) or nil
        if action == 1 then
          run("", "s.db", victim)
        elseif action == 2 then
          local count = rng:integer(3)
          run(("--shard %d/%d"):format(rng:integer(count), count), "s.db", victim)
        else
          local stored = run("", "s.db")
          assert.is_nil(stored.fate, stored.errors)
          assert.is_nil(run("", "").fate)
          assert.equal(
            helper.read(folder .. "/fresh.csv"),
            helper.read(folder .. "/stored.csv"),
            "step " .. step
          )
          reused = reused + (stored.errors:find("already there") and 1 or 0)
        end
      end
      assert.is_true(reused > 2) -- or it would pass by never using the store
    end)
  end
end)
