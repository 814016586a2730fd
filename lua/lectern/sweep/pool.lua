-- Worker processes. Each is forked before any result exists and forks again for every cell, so
-- that all cells start from the same state, and a fork costs the same at the end as at the start.
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local outcome = require("lectern.sweep.outcome")

---@class lectern.Pool
---@field private workers lectern.Process[]
local Pool = {}
Pool.__index = Pool

local MAX_GROWTH = 1.25
local live_kilobytes = 0

---A collection touches every object, and in a fork each touched page must be copied. Lua collects when its
---memory has doubled. So one is made here while that is still far off, rather than in each fork.
local function collect_before_fork()
  local kilobytes = collectgarbage("count")
  if kilobytes > MAX_GROWTH * live_kilobytes or kilobytes < live_kilobytes then
    collectgarbage()
    live_kilobytes = collectgarbage("count")
  end
end

---@return integer[] descriptors of the files that are open for reading
local function open_inputs()
  local descriptors = lists.map(
    core.list_folder("/proc/self/fd") or {},
    function(name) return math.tointeger(name) end
  )
  return lists.filter(descriptors, core.unshare_position)
end

---A worker's life: it takes a cell's number, and answers for that cell.
---@param parent lectern.Process
---@param compute fun(index: integer): lectern.Answer
local function serve(parent, compute)
  io.stdout:setvbuf("line") -- so that lines from different cells do not run into one another
  local inputs = open_inputs()
  for request in parent.receive, parent do
    collect_before_fork()
    local cell <close> = core.fork(function(worker)
      lists.map(inputs, core.unshare_position)
      worker:send(compute((("j"):unpack(request[1]))))
    end)
    local answer = cell:receive()
    local failure = cell:wait() or "exited before it had a result"
    parent:send(answer or { outcome.pack("died", 0, "its process " .. failure) })
  end
end

---@param count integer
---@param compute fun(index: integer): lectern.Answer runs in a process of its own
---@return lectern.Pool
function Pool.new(count, compute)
  local self = setmetatable({ workers = {} }, Pool)
  for i = 1, count do
    collect_before_fork()
    self.workers[i] = core.fork(function(parent) serve(parent, compute) end, true)
  end
  return self
end

---Keeps the workers busy until `take` has no more cells to give.
---@param take fun(): integer?
---@param finish fun(index: integer, answer: lectern.Answer)
---@param tick fun() called at least ten times a second
function Pool:run(take, finish, tick)
  local cells = {}
  local function feed(worker)
    cells[worker] = take()
    if cells[worker] then
      worker:send { ("j"):pack(cells[worker]) }
    end
    return cells[worker]
  end
  local busy = lists.filter(self.workers, feed)
  while busy[1] do
    for _, worker in ipairs(core.await(busy, 0.1)) do
      local index, answer = cells[worker], worker:receive()
      if not answer then
        answer = { outcome.pack("lost", 0, "its worker " .. (worker:wait() or "exited")) }
      end
      -- The next cell starts while this one is stored, unless this one may end the sweep.
      local has_rows = outcome.has_rows(outcome.status_of(answer[1]))
      if not has_rows then
        finish(index, answer)
      end
      if not feed(worker) then
        table.remove(busy, lists.positions(busy)[worker])
      end
      if has_rows then
        finish(index, answer)
      end
    end
    tick()
  end
end

function Pool:__close()
  for _, worker in ipairs(self.workers) do
    worker:close()
  end
end

return Pool
