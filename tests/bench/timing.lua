-- What the benchmarks share.
local core = require("lectern.core")
local lectern = require("lectern")
local program = require("lectern.base.subprocess")

local timing = { now = core.now, program = require("lectern.host").program }
timing.build = timing.program:match("(.*)/")

-- Nanoseconds for one round of job(count): the best of seven batches of at least 10 ms.
function timing.nanoseconds(job)
  local function seconds(count)
    local start = core.now()
    job(count)
    return core.now() - start
  end
  local count, best = 16, math.huge
  while seconds(count) < 0.01 do
    count = count * 2
  end
  for _ = 1, 7 do
    best = math.min(best, seconds(count))
  end
  return 1e9 * best / count
end

-- The least time of a few calls.
function timing.seconds(job, tries)
  local best = math.huge
  for _ = 1, tries or 3 do
    collectgarbage()
    local start = core.now()
    job()
    best = math.min(best, core.now() - start)
  end
  return best
end

function timing.run(command, input, environment)
  local output, errors, fate = program.run(command, input, environment)
  assert(output and not fate, ("%s: %s"):format(command[1], errors))
  return output
end

-- The number that one of the programs in tests/bench prints.
function timing.peer(name, ...)
  local command = { name:find("^/") and name or ("%s/tests/bench/%s"):format(timing.build, name) }
  for _, word in ipairs { ... } do
    command[#command + 1] = tostring(word)
  end
  return tonumber(timing.run(command))
end

-- Starts one of the Python peers, if that Python has its modules. Returns a function that has it time a job.
function timing.python(python, script, modules)
  if select(3, program.run { python, "-c", "import " .. modules }) then
    return nil
  end
  local child = core.spawn({ python, arg[0]:match("(.*/)") .. script }, {})
  return child
    and function(...)
      local answer = table.concat((child:exchange(table.concat({ ... }, " ") .. "\n", true)))
      while not answer:find("\n") do
        core.await({ child }, 0.1)
        answer = answer .. table.concat((child:exchange("", true)))
      end
      return tonumber(answer)
    end
end

function timing.jax() return timing.python(os.getenv("PYTHON") or "python3", "in_jax.py", "jax, optax") end

-- Multiply-adds in a second, on one core in single precision.
function timing.peak()
  return core.peak(1e7 // 1) / timing.seconds(function() core.peak(10000000) end, 9)
end

function timing.geometric_mean(values)
  local sum = 0
  for _, value in ipairs(values) do
    sum = sum + math.log(value)
  end
  return math.exp(sum / #values)
end

function timing.show(title, rows, columns)
  print(("\n%s\n"):format(title))
  print(lectern.frame(rows, columns):format { digits = 3, rows = math.huge })
end

-- A folder that goes, with its files, when closed.
function timing.folder()
  return setmetatable({ path = core.make_private_folder() }, {
    __close = function(self) timing.run { "rm", "-r", self.path } end,
  })
end

return timing
